import { SNAPSHOT, sql, type Database } from '@holdfast/db';
import type { InboxAudit } from '@holdfast/events';
import { checkBooks } from './check-books.ts';
import { checkDeliveries } from './check-deliveries.ts';
import type { Auditor } from './auditor.ts';

/**
 * Audits one snapshot of the ledger. It must be taken after the inbox's: then whatever was confirmed there
 * has its result here.
 */
export const auditLedger = (
  database: Database,
  inbox: InboxAudit | undefined,
  auditor: Auditor,
): Promise<void> =>
  database.transaction(async (query) => {
    const [snapshot] = await query<{ id: string }>(sql`SELECT pg_export_snapshot() AS id`);
    const sameSnapshot = `${SNAPSHOT}; SET TRANSACTION SNAPSHOT '${snapshot?.id ?? ''}'`;
    // Postgres does the first while this process does the second.
    await Promise.all([
      database.transaction((second) => checkBooks(second, auditor), sameSnapshot),
      inbox && checkDeliveries(query, inbox, auditor),
    ]);
  }, SNAPSHOT);
