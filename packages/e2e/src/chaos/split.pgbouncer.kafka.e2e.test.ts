import { runChaos } from './run-chaos.ts';

const seed = process.env.CHAOS_SEED ?? 'ci';

test('external approval survives faults through PgBouncer, with each schema on its own database', async () => {
  const only = ['kill the ledger', 'crash Postgres', 'lose replies to commits', 'lose the deliveries topic'];
  const { problems } = await runChaos({
    seed,
    deliveries: 3000,
    faults: only.length,
    only,
    external: true,
    pgbouncer: true,
  });
  expect(problems).toEqual([]);
}, 300_000);
