import { empty, sql, type Query, type Sql } from '@holdfast/db';
import type { Event } from '@holdfast/events';
import type { Webhooks } from '@holdfast/providers';
import { reread, type StoredDelivery } from './delivery.ts';

const PAGE_ROWS = 1000;
const PAGE_BYTES = 2 * 2 ** 20;

export interface PendingList {
  /** Pages of the pending events, oldest first: those with an id below `before`, or those of some accounts. */
  pages: (filter: { before: string } | { accounts: string[] }) => AsyncGenerator<Event[], void>;
  anyBefore: (id: string) => Promise<boolean>;
  /** Takes the ledger's receipts. */
  confirm: (deliveryIds: string[]) => Promise<void>;
}

export function pendingList(query: Query, providers: Map<string, Webhooks>): PendingList {
  const page = (condition: Sql, after?: string) =>
    query<StoredDelivery & { seen: number }>(sql`
      SELECT * FROM (
        SELECT delivery.*, count(*) OVER () AS seen, sum(length(body)) OVER (ORDER BY id) - length(body) AS ahead
        FROM (
          SELECT "deliveryId" AS id FROM ingress.pending
          WHERE ${condition} ${after ? sql`AND "deliveryId" > ${after}` : empty}
          ORDER BY 1 LIMIT ${PAGE_ROWS}
        ) AS next JOIN ingress.deliveries AS delivery USING (id)
      ) AS page WHERE ahead < ${PAGE_BYTES} ORDER BY id`);

  async function confirm(deliveryIds: string[]) {
    if (deliveryIds.length === 0) return;
    // A row that another transaction has locked is being confirmed by that one.
    await query(sql`
      DELETE FROM ingress.pending WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM ingress.pending WHERE "deliveryId" = ANY (${`{${deliveryIds.join()}}`}::uuid[])
        FOR UPDATE SKIP LOCKED))`);
  }

  return {
    async *pages(filter) {
      const condition =
        'before' in filter ? sql`"deliveryId" < ${filter.before}` : sql`account = ANY (${filter.accounts})`;
      let rows = await page(condition);
      for (let last = rows.at(-1); last; last = rows.at(-1)) {
        yield rows.flatMap((row) => reread(providers, row) ?? []);
        if (last.seen === rows.length && last.seen < PAGE_ROWS) return;
        rows = await page(condition, last.id);
      }
    },
    async anyBefore(id) {
      const rows = await query(
        sql`SELECT FROM ingress.pending WHERE "deliveryId" < ${id} ORDER BY "deliveryId" LIMIT 1`,
      );
      return rows.length > 0;
    },
    confirm,
  };
}
