import { setTimeout as sleep } from 'node:timers/promises';
import { sql, type Query } from '@holdfast/db';
import { firstIdAt, type LedgerPort } from '@holdfast/events';
import { repeat, type Log, type Stop } from '@holdfast/service';

const STEP = 500;
const DAY_MS = 86_400_000;

/** Drops old raw bodies, a few at a time. The rows and their keys stay, and so does all that is pending or under review. */
export function pruneBodies(query: Query, ledger: LedgerPort, days: number, log: Log): Stop {
  /** Gives the id to go on after. */
  async function step(after: string, before: string) {
    const rows = await query<{ id: string; family: string[] | null }>(sql`
      SELECT id, CASE WHEN body IS NOT NULL THEN id::text || ARRAY(
        SELECT id::text FROM ingress.deliveries WHERE "originalId" = old.id AND verdict = 'conflict' LIMIT 100) END AS family
      FROM ingress.deliveries AS old WHERE id > ${after} AND id < ${before} ORDER BY id LIMIT ${STEP}`);
    // A person compares a conflict with its original, so that is under review with it.
    const reviewed = new Set(
      await ledger.underReview({ deliveryIds: rows.flatMap(({ family }) => family ?? []) }),
    );
    const ids = rows.filter(({ family }) => family?.every((id) => !reviewed.has(id))).map(({ id }) => id);
    await query(sql`
      UPDATE ingress.deliveries SET body = NULL WHERE id = ANY (${ids}::uuid[])
        AND NOT EXISTS (SELECT FROM ingress.pending WHERE "deliveryId" = id)`);
    return rows.at(-1)?.id;
  }

  // Each pass starts from the beginning, for what has come out of review since the last.
  return repeat(
    { name: 'Pruning old bodies', everyMs: Math.min(DAY_MS, days * DAY_MS), log },
    async (signal) => {
      const before = firstIdAt(Math.max(0, Math.round(Date.now() - days * DAY_MS)));
      for (let after: string | undefined = firstIdAt(0); after && !signal.aborted; await sleep(20))
        after = await step(after, before);
    },
  ).stop;
}
