import type { Arena } from '../arena.ts';
import { rateOf, run, withHoldfast } from '../contender.ts';
import { grow } from '../grow.ts';
import { median, printTable } from '../report.ts';
import { ACCOUNTS, deposits } from '../workload.ts';

/** Two instances take turns: one on tables that are nearly empty, one on tables that hold a long history. */
export const large = (arena: Arena): Promise<void> =>
  withHoldfast(arena, {}, async (full) => {
    const stored = 5_000_000 * arena.scale;
    await grow(
      full,
      stored,
      ACCOUNTS.filter((account) => full.expected.cents.has(account)),
    );
    await run(full, deposits(20_000));
    await withHoldfast(arena, {}, async (empty) => {
      await run(empty, deposits(20_000));
      const rates: [number, number][] = [];
      while (rates.length < arena.rounds)
        rates.push([await rateOf(empty, deposits(40_000)), await rateOf(full, deposits(40_000))]);
      const [few, many] = [median(rates.map(([rate]) => rate)), median(rates.map(([, rate]) => rate))];
      printTable('Deposits per second, by what the tables hold', [
        { Entries: stored, 'Nearly empty': few, Full: many, Ratio: many / few },
      ]);
    });
  });
