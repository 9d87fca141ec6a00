import type { Event } from '@holdfast/events';
import { createBatcher, sparingly, type Log, type Stop } from '@holdfast/service';
import type { PendingList } from '../inbox/pending.ts';
import type { Link } from './link.ts';

/** After this long, a pending delivery is the sweeper's business. */
export const FRESH_FOR_MS = 2000;

export interface Relay {
  offer: (event: Event) => void;
  stop: Stop;
}

/**
 * Sends events straight from memory once they are stored. It may drop any of them, when the link is down or
 * slow: they are pending, and the sweeper sends them later.
 */
export function relayFresh(link: Link, pending: PendingList, log: Log): Relay {
  const warn = sparingly(log, 'Deliveries were not relayed and stay pending');

  // A request must not overtake its account's deposits, which may have been dropped or be with another replica.
  async function sendAheadOfRequests(events: Event[]) {
    const accounts = events.flatMap((event) => (event.kind === 'request' ? event.account : []));
    if (accounts.length === 0) return;
    const fresh = new Set(events.map(({ deliveryId }) => deliveryId));
    const last = events.reduce((id, { deliveryId }) => (deliveryId > id ? deliveryId : id), '');
    for await (const page of pending.pages({ accounts })) {
      await link.send(page.filter(({ deliveryId }) => deliveryId < last && !fresh.has(deliveryId)));
    }
  }

  const batcher = createBatcher<Event, void>({
    async run(events) {
      await sendAheadOfRequests(events);
      await link.send(events);
      return [];
    },
    maxBatch: 1000,
    maxQueued: 20_000,
    maxWaitMs: FRESH_FOR_MS,
    paceMs: 20,
  });

  return { offer: (event) => void batcher.submit(event).catch(warn), stop: batcher.drained };
}
