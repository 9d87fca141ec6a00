import { runChaos } from './run-chaos.ts';

const run = { seed: process.env.CHAOS_SEED ?? 'ci', oneProcess: true, deliveries: 2000 };

test(`one process survives each kind of fault, with seed ${run.seed}`, async () => {
  expect((await runChaos({ ...run, faults: 9 })).problems).toEqual([]);
}, 300_000);

test('the suite catches broken dedup', async () => {
  const { problems } = await runChaos({ ...run, faults: 0, sabotage: 'dedup' });
  expect(problems).toContainEqual(expect.stringContaining('and should have'));
});

test('the suite catches an acknowledgement before the commit', async () => {
  const { problems } = await runChaos({ ...run, faults: 1, only: ['crash Postgres'], sabotage: 'early-ack' });
  expect(problems).toContainEqual(
    expect.stringMatching(/were acknowledged, and \d+ stored|and should have|is not in the inbox/),
  );
});
