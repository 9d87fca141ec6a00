import type { Arena } from '../arena.ts';
import { run, startHoldfast, warmUp, type Contender, type Run } from '../contender.ts';
import { hasRedis, startPeer } from '../peers/start-peer.ts';
import { figure, median, printTable } from '../report.ts';
import { deposits } from '../workload.ts';

const PLAIN = 'Plain handler';

// Each gets a workload of ten seconds or so.
const DESIGNS: [name: string, deposits: number, start: (arena: Arena) => Promise<Contender>][] = [
  ['Holdfast, through Kafka', 70_000, (arena) => startHoldfast(arena)],
  [PLAIN, 30_000, (arena) => startPeer(arena, 'plain')],
  ['Holdfast, one process', 70_000, (arena) => startHoldfast(arena, { kafka: false })],
  ["Plain handler with Holdfast's HTTP tuning", 30_000, (arena) => startPeer(arena, 'tuned')],
  ['Inbox and BullMQ', 12_000, (arena) => startPeer(arena, 'bullmq')],
  ['Inbox and graphile-worker', 4000, (arena) => startPeer(arena, 'graphile')],
];

/** The designs take turns, each on a fresh database, so that the machine's moods hit all alike. */
export async function compare(arena: Arena, only = /./): Promise<void> {
  if (!hasRedis) console.log('BullMQ is left out: redis-server is not on PATH.');
  const designs = DESIGNS.filter(([name]) => only.test(name) && (hasRedis || !name.includes('BullMQ')));
  const results = designs.map(([name, size, start]) => ({
    name,
    size: size * arena.scale,
    start,
    runs: [] as Run[],
  }));

  for (let round = 1; round <= arena.rounds; round += 1) {
    for (const { name, size, start, runs } of results) {
      const contender = await start(arena);
      const timed = await warmUp(contender, size / 2)
        .then(() => run(contender, deposits(size)))
        .finally(contender.stop);
      runs.push(timed);
      console.error(`Round ${round}, ${name}: ${figure(size / timed.seconds)}/s`);
    }
  }

  const rated = results.map((result) => ({
    ...result,
    rates: result.runs.map(({ seconds }) => result.size / seconds),
  }));
  const plain = median(rated.find(({ name }) => name === PLAIN)?.rates ?? []);
  printTable(
    'Deposits per second, from signed webhook to committed balance',
    rated.map(({ name, rates }) => ({
      Design: name,
      Median: median(rates),
      Least: Math.min(...rates),
      Most: Math.max(...rates),
      'Against plain': median(rates) / plain,
    })),
  );
  printTable(
    'CPU microseconds per deposit',
    rated.map(({ name, size, runs }) => {
      const parts = Object.keys(runs[0]?.cpu ?? {}).map(
        (part) => [part, Math.round(median(runs.map(({ cpu }) => (cpu[part] ?? 0) / size)))] as const,
      );
      return {
        Design: name,
        total: parts.reduce((sum, [, used]) => sum + used, 0),
        ...Object.fromEntries(parts),
      };
    }),
  );
}
