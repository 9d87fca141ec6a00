import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const CLI = createRequire(import.meta.url).resolve('prisma/build/index.js');
const CONFIG = fileURLToPath(new URL('../../../prisma.config.mjs', import.meta.url));

/** Brings the database up to date. Prisma takes a lock, so several may run at once. */
export async function migrate(databaseUrl: string): Promise<void> {
  await execa(process.execPath, [CLI, 'migrate', 'deploy', '--config', CONFIG], {
    env: { DATABASE_URL: databaseUrl, CHECKPOINT_DISABLE: '1' },
    timeout: 10 * 60_000,
  });
}
