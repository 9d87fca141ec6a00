import { sql, unnest, type Query, type Sql } from '@holdfast/db';
import { excerpt, type Event } from '@holdfast/events';
import type { Delivery } from './delivery.ts';

export interface Stored {
  verdict: string;
  /** Whether the ledger has yet to hear of it. */
  pending: boolean;
  conflictsWith?: string;
}

/** Marks the pending events that name a withdrawal but no account. Any account could be theirs. */
export const ANY_ACCOUNT = '';

const COLUMNS = {
  id: 'uuid',
  provider: 'text',
  ms: 'float8',
  type: 'text',
  lookup: 'text',
  start: 'int',
  size: 'int',
  ...{ key: 'uuid', digest: 'uuid', approval: 'text', account: 'text' },
};

/** Eight bytes index faster than a transaction hash does. Hex comes in either case. */
export const lookupHash = (text: Sql): Sql => sql`hashtextextended(lower(${text} COLLATE "C"), 0)`;

export function affectedAccount(event: Event): string | undefined {
  return event.kind === 'unpostable' ? undefined : (event.account ?? ANY_ACCOUNT);
}

/**
 * Writes the raw bytes, the dedup keys and the pending marks in one statement, and so in one transaction.
 * A copy whose key another transaction is taking waits here for that one's commit.
 */
export async function storeDeliveries(query: Query, deliveries: Delivery[]): Promise<Stored[]> {
  // The bodies travel as one binary parameter, which spares encoding them.
  const bodies = Buffer.concat(deliveries.map(({ body }) => body));
  let end = 0;
  const rows = deliveries.map(({ id, provider, receivedAtMs, type, lookup, body, event }) => ({
    id,
    provider,
    ms: receivedAtMs,
    type,
    lookup: lookup && excerpt(lookup, 255),
    start: (end += body.length) - body.length + 1,
    size: body.length,
    key: event?.key,
    digest: event?.digest,
    approval: event?.approval,
    account: event && affectedAccount(event),
  }));

  const exceptions = await query<{ id: string; verdict: string; originalId: string; pending: boolean }>(sql`
    WITH arrived AS (
      SELECT * FROM ${unnest(COLUMNS, rows)}
    ), claimed AS (
      -- In key order, against deadlocks. The update changes nothing, but returns an owner that committed just now.
      INSERT INTO ingress.dedup_keys AS taken (key, digest, "deliveryId")
      SELECT DISTINCT ON (key) key, digest, id FROM arrived WHERE key IS NOT NULL ORDER BY key, id
      ON CONFLICT (key) DO UPDATE SET digest = taken.digest
      RETURNING *
    ), judged AS (
      SELECT arrived.*, nullif(claimed."deliveryId", id) AS "originalId", verdict,
        -- The gate settles an inline request. An external one goes on even as a duplicate, because its first
        -- copy may have been inline.
        CASE WHEN approval IS NULL THEN verdict IN ('first', 'conflict') ELSE approval = 'external' END AS pending
      FROM arrived LEFT JOIN claimed USING (key), LATERAL (SELECT CASE
        WHEN key IS NULL THEN 'ignored'
        WHEN claimed."deliveryId" = id THEN 'first'
        WHEN claimed.digest = arrived.digest THEN 'duplicate'
        ELSE 'conflict' END AS verdict) AS judgement
    ), stored AS (
      INSERT INTO ingress.deliveries (id, provider, "receivedAt", type, verdict, "originalId", inline, lookup, body)
      SELECT id, provider, to_timestamp(ms / 1000), type, verdict::ingress.verdict, "originalId",
        approval IS NOT DISTINCT FROM 'inline', ${lookupHash(sql`lookup`)}, substring(${bodies}::bytea FROM start FOR size)
      FROM judged
    ), marked AS (
      INSERT INTO ingress.pending ("deliveryId", account) SELECT id, account FROM judged WHERE pending
    )
    SELECT id, verdict, "originalId", pending FROM judged WHERE verdict <> 'first' OR NOT pending`);

  const byId = new Map(exceptions.map((row) => [row.id, row]));
  return deliveries.map(({ id }) => {
    const { pending = true, verdict = 'first', originalId } = byId.get(id) ?? {};
    return { verdict, pending, conflictsWith: verdict === 'conflict' ? originalId : undefined };
  });
}
