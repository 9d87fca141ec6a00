import { setTimeout as sleep } from 'node:timers/promises';
import { sql, type Query } from '@holdfast/db';
import { firstIdAt } from '@holdfast/events';
import { repeat, type Log, type Stop } from '@holdfast/service';

const DAY_MS = 86_400_000;

/** Deletes old delivered messages, a few at a time. A decision stays while its withdrawal is under review. */
export const pruneMessages = (query: Query, days: number, log: Log): Stop =>
  repeat({ name: 'Pruning the outbox', everyMs: Math.min(3_600_000, days * DAY_MS), log }, async (signal) => {
    const before = firstIdAt(Math.max(0, Math.round(Date.now() - days * DAY_MS)));
    for (let after = firstIdAt(0); !signal.aborted; await sleep(20)) {
      const [last] = await query<{ id: string }>(sql`
        WITH step AS (SELECT id FROM ledger.outbox WHERE id > ${after} AND id < ${before} ORDER BY id LIMIT 1000), gone AS (
          DELETE FROM ledger.outbox WHERE id = ANY (ARRAY(TABLE step)) AND state = 'delivered'
            AND NOT EXISTS (SELECT FROM ledger.reviews WHERE "holdId" = outbox."holdId" AND status = 'open'))
        SELECT id FROM step ORDER BY id DESC LIMIT 1`);
      if (!last) return;
      after = last.id;
    }
  }).stop;
