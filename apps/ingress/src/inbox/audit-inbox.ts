import { SNAPSHOT, sql, type Database, type Query } from '@holdfast/db';
import { firstIdAt, type InboxAudit } from '@holdfast/events';
import type { Webhooks } from '@holdfast/providers';
import { reread } from './delivery.ts';
import { readDeliveries } from './read-deliveries.ts';

async function fetchPage(query: Query, after: string) {
  const page = await readDeliveries(query, sql`SELECT id FROM ingress.deliveries WHERE id > ${after}`);
  const upTo = page.rows.at(-1)?.id ?? after;
  const pending = await query<{ deliveryId: string }>(sql`
    SELECT "deliveryId" FROM ingress.pending WHERE "deliveryId" > ${after} AND "deliveryId" <= ${upTo}`);
  return { ...page, pending: new Set(pending.map(({ deliveryId }) => deliveryId)) };
}

/** Lends a snapshot of the inbox to an audit, with each delivery read again from its bytes. */
export function auditInbox<Result>(
  database: Database,
  providers: Map<string, Webhooks>,
  audit: (inbox: InboxAudit) => Promise<Result>,
): Promise<Result> {
  return database.transaction(async (query) => {
    await query(sql`SELECT`);
    return audit({
      async *pages() {
        let next: ReturnType<typeof fetchPage> | undefined = fetchPage(query, firstIdAt(0));
        while (next) {
          const { rows, more, pending }: Awaited<ReturnType<typeof fetchPage>> = await next;
          // Postgres reads the next page while this one is checked. A failure surfaces where it is awaited.
          next = more ? fetchPage(query, more) : undefined;
          next?.catch(() => undefined);
          yield rows.map((row) => {
            const { id, originalId, answer } = row;
            return {
              id,
              originalId,
              answer,
              pending: pending.has(id),
              pruned: !row.body,
              event: reread(providers, row),
            };
          });
        }
      },
      async storedByNow(ids) {
        const rows = await database.query<{ id: string }>(
          sql`SELECT id FROM ingress.deliveries WHERE id = ANY (${ids}::uuid[])`,
        );
        return new Set(rows.map(({ id }) => id));
      },
    });
  }, SNAPSHOT);
}
