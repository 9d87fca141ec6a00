import { dedupKey, excerpt, type Event, type IngressPort, type LedgerPort } from '@holdfast/events';
import { describeError, sparingly, type Log } from '@holdfast/service';
import type { Books } from '../books/books.ts';
import { needsOf, type Post } from '../posting/command.ts';
import { isCommandFault } from '../posting/poster.ts';
import { applyEvent } from '../rules/apply-event.ts';
import { parkOnce } from './park-once.ts';

const CATCH_UP_TIMEOUT_MS = 3000;
const PAUSED = new Error('Posting is paused');

export function eventApplier(post: Post, ingress: () => IngressPort, log: Log): LedgerPort['apply'] {
  const warn = sparingly(log, 'Withdrawal requests stay pending, as ingress did not answer');

  /** Gives the receipt, or nothing for an event that must stay pending. */
  async function applyOne(event: Event, urgent: boolean) {
    const { deliveryId } = event;
    // Only the gate decides an inline request: the reply that a later copy could change is long gone.
    if (event.approval === 'inline') return deliveryId;
    try {
      const decide = (books: Books) => !books.postingPaused && applyEvent(books, event);
      if (!(await post({ needs: needsOf(event), decide }, urgent))) {
        // A catch-up gives up. The stream waits here, so that nothing is relayed over and over.
        if (urgent) return undefined;
        throw PAUSED;
      }
      log.debug({ deliveryId }, 'Applied an event');
      return deliveryId;
    } catch (err) {
      if (!isCommandFault(err)) throw err;
      log.error({ err, deliveryId }, 'An event could not be posted and stays pending');
      const detail = excerpt(`Delivery ${deliveryId} stays pending: ${describeError(err)}`, 1000);
      await parkOnce(post, dedupKey('ledger', 'failed', deliveryId), 'posting_failed', detail);
      return undefined;
    }
  }

  async function applyAll(events: Event[], urgent: boolean) {
    const receipts = await Promise.all(events.map((event) => applyOne(event, urgent)));
    return receipts.filter((receipt) => receipt !== undefined);
  }

  /** A denial is for good, so a request must not overtake an event that was acknowledged before it. */
  async function isCaughtUp(requests: Event[]) {
    try {
      const accounts = [...new Set(requests.flatMap(({ account }) => account ?? []))];
      await ingress().catchUp({ accounts }, AbortSignal.timeout(CATCH_UP_TIMEOUT_MS));
      return true;
    } catch (error) {
      warn(error);
      return false;
    }
  }

  // Urgent events come from a catch-up, which hands over all that is pending for their accounts.
  return async ({ events, urgent }) => {
    const requests = events.filter(({ approval }) => approval === 'external');
    const others = events.filter(({ approval }) => approval !== 'external');
    const receipts = await applyAll(others, urgent);
    if (requests.length === 0 || !(urgent || (await isCaughtUp(requests)))) return receipts;
    return [...receipts, ...(await applyAll(requests, urgent))];
  };
}
