import { empty, sql, type Sql } from '@holdfast/db';

export interface Filter {
  account?: string;
  currency?: string;
  from?: Date;
  to?: Date;
}

const where = ({ account, currency, from, to }: Filter, time: Sql) => sql`
  ${account ? sql`AND account = ${account}` : empty} ${currency ? sql`AND currency = ${currency}` : empty}
  ${from ? sql`AND ${time} >= ${from}` : empty} ${to ? sql`AND ${time} < ${to}` : empty}`;

const postedAt = sql`"postedAt"`;
const updatedAt = sql`"updatedAt"`;

export const EXPORTS = {
  journal: (filter: Filter) => sql`
    SELECT "causeId" || '.' || position AS id, "postedAt", "occurredAt", account, currency, entries.version, kind, debit, credit,
      amount, entries.available, entries.held, fee, provider, reference, category, reason, "holdId"
    FROM ledger.entries JOIN ledger.balances ON balances.id = "balanceId"
    WHERE true ${where(filter, postedAt)} ORDER BY ${filter.account ? sql`"balanceId", entries.version` : sql`"causeId", position`}`,

  // The next three are what the imports of the same names read.
  balances: (filter: Filter) => sql`
    SELECT account, currency, available + (
      SELECT coalesce(sum(amount), 0) FROM ledger.holds
      WHERE balances.held > 0 AND (account, currency, kind, state) = (balances.account, balances.currency, 'order', 'held')
    ) AS amount
    FROM ledger.balances WHERE version > 0 ${where(filter, updatedAt)} ORDER BY account, currency`,

  withdrawals: (filter: Filter) => sql`
    SELECT provider, coalesce("providerId", id::text) AS id, account, currency, amount, state FROM ledger.holds
    WHERE kind = 'withdrawal' AND state IN ('held', 'awaiting_approval') ${where(filter, updatedAt)} ORDER BY holds.id`,

  keys: (filter: Filter) => sql`
    SELECT * FROM (
      SELECT provider, 'deposit' AS type, reference AS id, account, currency,
        sum(CASE WHEN credit = 'available' THEN amount ELSE -amount END) AS amount, min("postedAt") AS "postedAt"
      FROM ledger.entries JOIN ledger.balances ON balances.id = "balanceId"
      WHERE kind = 'deposit' AND reference IS NOT NULL GROUP BY provider, reference, account, currency
      UNION ALL
      SELECT provider, 'payout', "providerId", account, currency, paid, "updatedAt" FROM ledger.holds
      WHERE kind = 'withdrawal' AND state = 'settled' AND paid IS NOT NULL
    ) AS movements WHERE true ${where(filter, postedAt)}`,
};
