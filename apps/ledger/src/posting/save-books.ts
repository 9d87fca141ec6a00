import { join, raw, sql, unnest, type Query } from '@holdfast/db';
import type { Books } from '../books/books.ts';
import type { Balance } from '../books/model.ts';
import { addActivity } from './activity.ts';
import * as tables from './tables.ts';

const BALANCE = {
  id: 'int',
  available: 'numeric',
  held: 'numeric',
  version: 'bigint',
  updatedAt: 'timestamptz',
};

/** Writes all that a batch changed, in one statement. Keys go in sorted, which packs indexes, and ends a race in no deadlock. */
export async function saveBooks(query: Query, books: Books): Promise<void> {
  const { balances, entries, facts, calls, holds, payments, reviews, messages } = books.changes;
  const writes = [
    balances.size > 0 &&
      sql`UPDATE ledger.balances
        SET available = row.available, held = row.held, version = row.version, "updatedAt" = row."updatedAt"
        FROM ${unnest<Pick<Balance, keyof typeof BALANCE>>(BALANCE, [...balances])} WHERE balances.id = row.id`,
    entries.length > 0 && sql`${tables.entries.insert(entries)} ORDER BY "causeId"`,
    facts.length > 0 && sql`${tables.facts.insert(facts)} ORDER BY key`,
    calls.length > 0 && sql`${tables.calls.insert(calls)} ORDER BY "idempotencyKey"`,
    holds.size > 0 && tables.holds.upsert([...holds]),
    payments.size > 0 && tables.payments.upsert([...payments]),
    reviews.size > 0 && tables.reviews.upsert([...reviews]),
    messages.size > 0 && tables.messages.upsert([...messages]),
    addActivity(books),
  ].filter((write) => write !== false);

  if (writes.length === 0) return;
  await query(
    sql`WITH ${join(writes.map((write, index) => sql`${raw(`write_${index}`)} AS (${write})`))} SELECT`,
  );
}
