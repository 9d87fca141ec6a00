import { sql } from '@holdfast/db';
import { expectFrom, type Holdfast } from './contender.ts';

const STEP = 250_000;

/**
 * Adds deposits of one dollar straight to the tables, with rows and keys like real ones, many times faster than
 * webhooks would. Their bodies are copies, so `verify` would rightly object to them.
 */
export async function grow(holdfast: Holdfast, entries: number, accounts: string[]): Promise<void> {
  const each = Math.ceil(Math.min(entries, STEP) / accounts.length);
  for (let added = 0; added < entries; added += each * accounts.length) {
    await holdfast.database.query(sql`
      WITH moved AS (
        UPDATE ledger.balances SET version = version + ${each}, available = available + ${each}, "updatedAt" = now()
        WHERE account = ANY (${accounts}) RETURNING id, version - ${each} AS version, available - ${each} AS available
      ), made AS (
        SELECT id, version + step AS version, available + step AS available, gen_random_uuid() AS key,
          ('01000000000070008000' || lpad(to_hex(${holdfast.expected.entries} + row_number() OVER ()), 12, '0'))::uuid AS cause
        FROM generate_series(1, ${each}::int) AS step, moved
      ), inbox AS (
        INSERT INTO ingress.deliveries (id, "receivedAt", verdict, inline, provider, type, lookup, body)
        SELECT cause, now(), 'first', false, 'abstrapay', 'DEPOSIT', hashtextextended(key::text, 0),
          (SELECT body FROM ingress.deliveries LIMIT 1) FROM made
      ), keys AS (INSERT INTO ingress.dedup_keys (key, digest, "deliveryId") SELECT key, key, cause FROM made
      ), facts AS (INSERT INTO ledger.facts (key, digest, "causeId", outcome) SELECT key, key, cause, 'posted' FROM made)
      INSERT INTO ledger.entries ("causeId", position, "byCall", "balanceId", version, "postedAt", "occurredAt",
        kind, debit, credit, amount, available, held, provider, reference)
      SELECT cause, 1, false, id, version, now(), now(), 'deposit', 'provider', 'available', 1, available, 0, 'abstrapay', key
      FROM made`);
    expectFrom(holdfast, {
      requests: [],
      entries: each * accounts.length,
      cents: new Map(accounts.map((account) => [account, each * 100])),
    });
  }
  // Lets the bulk load's own aftermath pass, which traffic spread over time would not leave.
  await holdfast.database.query(sql`VACUUM ANALYZE`);
  await holdfast.database.query(sql`CHECKPOINT`);
}
