import { firstIdAt } from '@holdfast/events';
import { repeat, type Log, type Stop } from '@holdfast/service';
import type { PendingList } from '../inbox/pending.ts';
import type { Link } from './link.ts';
import { FRESH_FOR_MS } from './relay-fresh.ts';

/**
 * Sends again whatever never reached the ledger, be it after a crash, an outage or the loss of a topic.
 * It first waits for the link to drain, so a ledger that is merely slow causes no resends.
 */
export function sweepPending(link: Link, pending: PendingList, log: Log): Stop {
  let cutoff: string | undefined;

  return repeat({ name: 'Relaying pending deliveries', everyMs: 500, log }, async (stopping) => {
    const before = (cutoff ??= firstIdAt(Date.now() - FRESH_FOR_MS));
    if (await pending.anyBefore(before)) {
      if (!(await link.isDrained(before))) return;
      cutoff = undefined;
      let count = 0;
      for await (const events of pending.pages({ before })) {
        stopping.throwIfAborted();
        await link.send(events);
        count += events.length;
      }
      if (count > 0) log.info({ count }, 'Relayed pending deliveries again');
    }
    cutoff = undefined;
  }).stop;
}
