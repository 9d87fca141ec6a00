import { fromPrisma, type Database, type Models } from '@holdfast/db';
import type { AccountRef, Entry } from '../books/model.ts';

export type OwnedEntry = Entry & AccountRef;

/** Entries with the accounts that they belong to, latest cause first. */
export async function findEntries(
  { prisma }: Database,
  where: Models.Prisma.EntryWhereInput,
  take?: number,
): Promise<OwnedEntry[]> {
  const entries = await prisma.entry.findMany({
    where,
    orderBy: [{ causeId: 'desc' }, { position: 'desc' }],
    take,
  });
  const balances = await prisma.balance.findMany({
    where: { id: { in: entries.map(({ balanceId }) => balanceId) } },
  });
  const owners = new Map(balances.map(({ id, account, currency }) => [id, { account, currency }]));
  return entries.flatMap((entry) => {
    const owner = owners.get(entry.balanceId);
    return owner ? { ...fromPrisma(entry), ...owner } : [];
  });
}

/** For each currency, the version at which the next page of a statement starts. */
export type StatementCursor = Record<string, number>;

/** A page of an account's entries, newest first, across its currencies. */
export async function readStatement(
  { prisma }: Database,
  {
    account,
    currency,
    limit,
    cursor,
  }: { account: string; currency?: string; limit: number; cursor?: StatementCursor },
): Promise<{ entries: OwnedEntry[]; next?: StatementCursor }> {
  const balances = (await prisma.balance.findMany({ where: { account, currency } })).map(fromPrisma);
  const next = cursor
    ? { ...cursor }
    : Object.fromEntries(balances.map((balance) => [balance.currency, balance.version]));

  const candidates: OwnedEntry[] = [];
  for (const { id: balanceId, currency } of balances) {
    const top = next[currency] ?? 0;
    // Versions have no gaps, so a page is a range, however long the history.
    const rows = await prisma.entry.findMany({
      where: { balanceId, version: { lte: top, gt: top - limit } },
    });
    candidates.push(...rows.map((row) => ({ account, currency, ...fromPrisma(row) })));
  }
  const entries = candidates
    .sort((a, b) => b.postedAt.getTime() - a.postedAt.getTime() || b.version - a.version)
    .slice(0, limit);

  for (const entry of entries) next[entry.currency] = entry.version - 1;
  return {
    entries,
    next: entries.length > 0 && Object.values(next).some((version) => version > 0) ? next : undefined,
  };
}
