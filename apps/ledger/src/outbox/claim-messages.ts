import { sql, type Query } from '@holdfast/db';
import type { Message } from '../books/model.ts';

/**
 * Marks due messages as being sent, until their lease ends. One whose sender died is due again after that.
 * Approvals wait while withdrawals are paused.
 */
export const claimMessages = (
  query: Query,
  sink: string,
  limit: number,
  leaseMs: number,
): Promise<Message[]> =>
  query<Message>(sql`
    WITH claimed AS (
      UPDATE ledger.outbox
      SET state = 'sending', attempts = attempts + 1, "dueAt" = now() + ${leaseMs} * interval '1 ms'
      WHERE id = ANY (ARRAY(
        SELECT id FROM ledger.outbox
        WHERE sink = ${sink} AND state IN ('pending', 'sending') AND "dueAt" <= now()
          AND NOT (approves AND state = 'pending' AND EXISTS (SELECT FROM ledger.pauses))
        ORDER BY "dueAt" LIMIT ${limit} FOR UPDATE SKIP LOCKED))
      RETURNING *
    ) SELECT * FROM claimed ORDER BY id`);
