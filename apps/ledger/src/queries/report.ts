import { sql, type Query } from '@holdfast/db';
import { totalSchema, type Amount } from '@holdfast/events';
import { z } from 'zod';

export const currencyReportSchema = z.object({
  currency: z.string(),
  opening: totalSchema.describe('What all users had, available and held, at `from`.'),
  movements: z.array(z.object({ category: z.string(), entries: z.int(), amount: totalSchema })),
  providerFees: totalSchema.describe('Kept by the providers, and no part of any total.'),
  closing: totalSchema,
  held: totalSchema.describe('The part of `closing` that was held.'),
});

interface Line {
  currency: string;
  /** Null for all that came before the period. */
  category: string | null;
  entries: number;
  amount: Amount;
  held: Amount;
  fees: Amount;
}

/** Cuts on posting time, which never lies in the past, so the figures of a closed period never change. */
export async function readReport(
  query: Query,
  from: Date,
  to: Date,
): Promise<z.output<typeof currencyReportSchema>[]> {
  const lines = await query<Line>(sql`
    SELECT currency, CASE WHEN "postedAt" >= ${from} THEN kind || coalesce(': ' || category, '') END AS category,
      count(*) AS entries, coalesce(sum(fee), 0) AS fees,
      sum(((credit IN ('available', 'held'))::int - (debit IN ('available', 'held'))::int) * amount) AS amount,
      sum(((credit = 'held')::int - (debit = 'held')::int) * amount) AS held
    FROM ledger.entries JOIN ledger.balances ON id = "balanceId"
    WHERE "postedAt" < ${to} GROUP BY 1, 2 ORDER BY 1, 2`);

  return [...new Set(lines.map(({ currency }) => currency))].map((currency) => {
    const all = lines.filter((line) => line.currency === currency);
    const during = all.filter(({ category }) => category !== null);
    const total = (some: Line[], figure: 'amount' | 'held' | 'fees') =>
      some.reduce((sum, line) => sum + line[figure], 0n);
    return {
      currency,
      opening: total(all, 'amount') - total(during, 'amount'),
      // Holds and releases only move money within an account.
      movements: during.flatMap(({ category, entries, amount }) =>
        !category || ['hold', 'release'].includes(category) ? [] : { category, entries, amount },
      ),
      providerFees: total(during, 'fees'),
      closing: total(all, 'amount'),
      held: total(all, 'held'),
    };
  });
}
