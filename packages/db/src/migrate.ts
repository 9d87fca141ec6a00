import { createRequire } from 'node:module';
import { assetPath } from '@holdfast/service';
import { execa } from 'execa';

const CLI = createRequire(import.meta.url).resolve('prisma/build/index.js');

/** Brings the database up to date. Prisma takes a lock, so several may run at once. */
export async function migrate(databaseUrl: string): Promise<void> {
  await execa(process.execPath, [CLI, 'migrate', 'deploy', '--config', assetPath('prisma.config.mjs')], {
    env: { DATABASE_URL: databaseUrl, CHECKPOINT_DISABLE: '1' },
    timeout: 10 * 60_000,
  });
}
