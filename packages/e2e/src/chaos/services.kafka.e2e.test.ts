import { runChaos } from './run-chaos.ts';

const seed = process.env.CHAOS_SEED ?? 'ci';

test(`two replicas of each service survive each kind of fault, with seed ${seed}`, async () => {
  const { problems, recoveries } = await runChaos({ seed, deliveries: 10_000, faults: 18 });
  expect(problems).toEqual([]);
  expect(new Set(recoveries.map(({ fault }) => fault)).size).toBe(18);
}, 480_000);
