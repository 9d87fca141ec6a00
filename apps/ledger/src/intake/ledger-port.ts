import { dedupKey, excerpt, GATE_DEADLINE_MS, type Event, type LedgerPort } from '@holdfast/events';
import { describeError, type Log } from '@holdfast/service';
import type { Books } from '../books/books.ts';
import { needsOf, type Post } from '../posting/command.ts';
import { isCommandFault } from '../posting/poster.ts';
import { applyEvent } from '../rules/apply-event.ts';
import { parkOnce } from './park-once.ts';

/** Leaves ingress the time to record the answer and pass it on. */
const REPLY_MARGIN_MS = 300;

const PAUSED = new Error('Posting is paused');

export function createLedgerPort(post: Post, log: Log): LedgerPort {
  /** Gives the receipt, or nothing for an event that must stay pending. */
  async function applyOne(event: Event, urgent: boolean) {
    const { deliveryId } = event;
    // Only the gate decides an inline request: the reply that a later copy could change is long gone.
    if (event.approval === 'inline') return deliveryId;
    try {
      const decide = (books: Books) => !books.postingPaused && applyEvent(books, event);
      if (!(await post({ needs: needsOf(event), decide }, urgent))) {
        // The gate goes on, and denies. The stream waits here, so that nothing is relayed over and over.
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

  return {
    async apply({ events, urgent }) {
      const receipts = await Promise.all(events.map((event) => applyOne(event, urgent)));
      return receipts.filter((receipt) => receipt !== undefined);
    },
    decide(request) {
      const expiresAtMs = request.receivedAtMs + GATE_DEADLINE_MS - REPLY_MARGIN_MS;
      return post(
        { needs: needsOf(request), decide: (books) => applyEvent(books, request), expiresAtMs },
        true,
      );
    },
  };
}
