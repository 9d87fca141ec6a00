import type { Arena } from '../arena.ts';
import { run, withHoldfast, type Holdfast } from '../contender.ts';
import { grow } from '../grow.ts';
import { asFastAsAnswered, openConnection } from '../load.ts';
import { medianOf, printTable, secondsFor } from '../report.ts';
import { ACCOUNTS, add, apiRequest, deposits, random, type Workload } from '../workload.ts';

function adjustments(entries: number, accounts: string[]): Workload {
  const workload: Workload = { requests: [], entries, cents: new Map() };
  while (workload.requests.length < entries) {
    const account = random.pickSkewed(accounts);
    add(workload, account, 125);
    workload.requests.push(
      apiRequest('POST', `/v1/accounts/${account}/adjustments`, {
        currency: 'USD',
        amount: '1.25',
        reason: 'Bonus',
      }),
    );
  }
  return workload;
}

export const balanceReads = (count: number): Buffer[] =>
  Array.from({ length: count }, () =>
    apiRequest('GET', `/v1/accounts/${random.pickSkewed(ACCOUNTS)}/balances/USD`),
  );

/** The median milliseconds of a read, one at a time. */
export async function readTime({ apiUrl }: Holdfast, path: string, times = 300): Promise<number> {
  const send = await openConnection(apiUrl);
  const request = apiRequest('GET', path);
  return medianOf(times, async () => 1000 * (await secondsFor(() => send(request)))).finally(() =>
    send.socket.destroy(),
  );
}

export const api = (arena: Arena): Promise<void> =>
  withHoldfast(arena, {}, async (holdfast) => {
    const size = 15_000 * arena.scale;
    const adjusting = (accounts: string[]) =>
      medianOf(
        arena.rounds,
        async () => size / (await run(holdfast, adjustments(size, accounts), holdfast.apiUrl)).seconds,
      );
    const reading = async (requests = balanceReads(size)) =>
      size / (await secondsFor(() => asFastAsAnswered(holdfast.apiUrl, requests)));
    printTable('API calls per second', [
      { Call: 'Adjustments, skewed accounts', Median: await adjusting(ACCOUNTS) },
      { Call: 'Adjustments, one account', Median: await adjusting(['hot']) },
      { Call: 'Balance reads', Median: await medianOf(arena.rounds, reading) },
    ]);

    await run(holdfast, deposits(1000, ['reader']));
    const at = new Date().toISOString();
    const timeReads = async (Entries: number) => ({
      Entries,
      Balance: await readTime(holdfast, '/v1/accounts/reader/balances/USD'),
      'First page of 50': await readTime(holdfast, '/v1/accounts/reader/entries'),
      'A page halfway': await readTime(
        holdfast,
        `/v1/accounts/reader/entries?cursor=USD.${Math.round(Entries / 2)}`,
      ),
      'Balance at a past instant': await readTime(holdfast, `/v1/accounts/reader/balances/USD?at=${at}`),
    });
    await timeReads(1000);
    const few = await timeReads(1000);
    await grow(holdfast, 1_000_000 * arena.scale, ['reader']);
    printTable("Milliseconds per read, by the length of the account's history", [
      few,
      await timeReads(1_000_000 * arena.scale),
    ]);
  });
