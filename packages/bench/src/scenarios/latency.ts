import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from '@holdfast/db';
import type { Arena } from '../arena.ts';
import { expectFrom, rateOf, run, untilPosted, withHoldfast, type Holdfast } from '../contender.ts';
import { atFixedRate, openConnection } from '../load.ts';
import { figure, median, percentile, printTable } from '../report.ts';
import { meterCpu, peakMegabytes } from '../usage.ts';
import { abstrapay, add, deposits, mixed, toRequest } from '../workload.ts';

const SECONDS = 10;
const PROBES_PER_SECOND = 25;

/** Times deposits from their sending until their balance can be read. */
async function timeToBalance(holdfast: Holdfast) {
  const send = await openConnection(holdfast.url);
  const account = `watched-${randomUUID()}`;
  const sentAt: number[] = [];
  const times: number[] = [];
  const count = SECONDS * PROBES_PER_SECOND;
  async function sendAll() {
    while (sentAt.length < count) {
      const request = toRequest(abstrapay.deposit({ id: randomUUID(), account, cents: 100 }));
      sentAt.push(performance.now());
      await Promise.all([send(request), sleep(1000 / PROBES_PER_SECOND)]);
    }
  }
  async function watch() {
    while (times.length < count) {
      const [row] = await holdfast.database.prepared<{ version: number }>(
        sql`SELECT version FROM ledger.balances WHERE account = ${account}`,
      );
      for (const at of sentAt.slice(times.length, row?.version ?? 0)) times.push(performance.now() - at);
      await sleep(5);
    }
  }
  await Promise.all([sendAll(), watch()]);
  send.socket.destroy();
  holdfast.expected.entries += count;
  return times;
}

async function timeAll(holdfast: Holdfast, perSecond: number) {
  const count = SECONDS * PROBES_PER_SECOND;
  const accounts = Array.from({ length: count }, () => `withdrawer-${randomUUID()}`);
  const paid = accounts.map((account) => ({ id: randomUUID(), account, cents: 100 }));
  await run(holdfast, {
    requests: paid.map((payment) => toRequest(abstrapay.deposit(payment))),
    entries: count,
    cents: new Map(accounts.map((account) => [account, 100])),
  });
  const load = deposits(Math.round(perSecond * SECONDS));
  for (const account of accounts) add(load, account, -100);
  expectFrom(holdfast, { ...load, entries: load.entries + count });

  const times = await Promise.all([
    atFixedRate(holdfast.url, load.requests, load.requests.length / SECONDS),
    atFixedRate(
      holdfast.url,
      paid.map((payment) => toRequest(abstrapay.request(payment))),
      PROBES_PER_SECOND,
    ),
    timeToBalance(holdfast),
  ]);
  await untilPosted(holdfast);
  return times;
}

export const latency = (arena: Arena): Promise<void> =>
  withHoldfast(arena, {}, async (holdfast) => {
    await run(holdfast, mixed(1000));
    const peak = await rateOf(holdfast, deposits(40_000 * arena.scale));
    const rounds: number[][][] = [];
    while (rounds.length < arena.rounds) rounds.push(await timeAll(holdfast, peak / 2));
    const across = (index: number, share: number) =>
      median(rounds.map((times) => percentile(times[index] ?? [], share)));
    printTable(
      `Milliseconds at half of peak, ${figure(peak / 2)} deposits/s`,
      ['Acknowledgement', 'Gate', 'Balance visible'].map((Until, index) => ({
        Until,
        Median: across(index, 0.5),
        p99: across(index, 0.99),
      })),
    );

    // Long enough for the collection that follows the load to pass.
    await sleep(20_000);
    const { handler = null, worker = null } = holdfast.pids();
    const cpuSince = meterCpu({ handler, worker });
    await sleep(20_000);
    const idle = cpuSince();
    printTable('Footprint', [
      {
        Service: 'Ingress',
        'Peak MB': peakMegabytes(handler),
        'Idle, % of a core': (idle.handler ?? 0) / 200_000,
      },
      {
        Service: 'Ledger',
        'Peak MB': peakMegabytes(worker),
        'Idle, % of a core': (idle.worker ?? 0) / 200_000,
      },
    ]);
  });
