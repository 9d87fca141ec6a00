import { insert, join, raw, rowsOf, sql, upsert, type Query } from '@holdfast/db';
import type { Books } from '../books/books.ts';

/** Writes all that a batch changed, in one statement. */
export async function saveBooks(query: Query, { changes }: Books): Promise<void> {
  const { entries, facts, calls } = changes;
  const balances = [...changes.balances].map(({ account, currency, ...changed }) => changed);
  const [holds, reviews, messages] = [[...changes.holds], [...changes.reviews], [...changes.messages]];

  const writes = [
    balances.length > 0 &&
      sql`UPDATE ledger.balances
        SET available = next.available, held = next.held, version = next.version, "updatedAt" = next."updatedAt"
        FROM ${rowsOf('ledger.balances', balances)} AS next WHERE balances.id = next.id`,
    entries.length > 0 && insert('ledger.entries', entries),
    facts.length > 0 && sql`${insert('ledger.facts', facts)} ORDER BY key`,
    calls.length > 0 && sql`${insert('ledger.calls', calls)} ORDER BY "idempotencyKey"`,
    holds.length > 0 && upsert('ledger.holds', holds),
    reviews.length > 0 && upsert('ledger.reviews', reviews),
    messages.length > 0 && upsert('ledger.outbox', messages),
  ].filter((write) => write !== false);

  if (writes.length === 0) return;
  await query(
    sql`WITH ${join(writes.map((write, index) => sql`${raw(`write_${index}`)} AS (${write})`))} SELECT`,
  );
}
