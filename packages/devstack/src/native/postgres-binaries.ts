import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { SetupError } from '@holdfast/service';
import { execa } from 'execa';
import { cached } from './cache.ts';

const INSTALL = process.platform === 'darwin' ? 'brew install postgresql' : 'sudo apt-get install postgresql';

export const canRun = async (command: string, ...args: string[]): Promise<boolean> =>
  !(await execa(command, args, { reject: false, timeout: 30_000 })).failed;

/** The folder with `postgres` and `initdb`: the system's, or else conda-forge's. */
export async function postgresBinaries(): Promise<string> {
  // Debian keeps the server off PATH.
  const { stdout: configured } = await execa('pg_config', ['--bindir'], { reject: false, timeout: 30_000 });
  const system = [configured, ...(process.env.PATH ?? '').split(delimiter)].find(
    (folder) => folder && existsSync(join(folder, 'postgres')) && existsSync(join(folder, 'initdb')),
  );
  if (system) return system;

  const prefix = await cached('postgres-17', async (folder) => {
    if (!(await canRun('micromamba', '--version'))) {
      throw new SetupError(`Postgres is not installed, and no Docker engine answers. Run: ${INSTALL}`);
    }
    console.error('Fetching Postgres from conda-forge…');
    await execa('micromamba', ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', 'postgresql=17'], {
      timeout: 900_000,
    });
  });
  return join(prefix, 'bin');
}
