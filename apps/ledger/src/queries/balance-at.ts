import { sql, type Query } from '@holdfast/db';
import type { AccountRef, Entry } from '../books/model.ts';

/** The last entry posted by an instant. Versions are in time order, so a binary search needs no index on time. */
export async function lastEntryAt(
  query: Query,
  { account, currency }: AccountRef,
  at: Date,
): Promise<Entry | undefined> {
  const [entry] = await query<Entry>(sql`
    WITH RECURSIVE search(id, low, high) AS (
      SELECT id, 0::bigint, version FROM ledger.balances WHERE account = ${account} AND currency = ${currency}
      UNION ALL
      SELECT id,
        CASE WHEN "postedAt" <= ${at} THEN version ELSE low END,
        CASE WHEN "postedAt" <= ${at} THEN high ELSE version - 1 END
      FROM search JOIN ledger.entries ON "balanceId" = id AND version = (low + high + 1) / 2
      WHERE low < high
    )
    SELECT entries.* FROM search JOIN ledger.entries ON "balanceId" = id AND version = low WHERE low = high`);
  return entry;
}
