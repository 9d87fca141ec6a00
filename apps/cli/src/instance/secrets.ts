import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Environment } from '@holdfast/service';
import { readIfThere, writePrivate } from './private-file.ts';

export const SECRETS_FILE = 'secrets.env';

export const readSecrets = (folder: string): Environment =>
  parseEnv(readIfThere(join(folder, SECRETS_FILE)) ?? '');

function save(folder: string, secrets: Environment) {
  writePrivate(
    join(folder, SECRETS_FILE),
    Object.entries(secrets)
      .map(([name, value = '']) => `${name}=${value}\n`)
      .join(''),
  );
}

/** Generates those of these secrets that the folder lacks, and gives all that it keeps. */
export function keepSecrets(folder: string, names: string[]): Environment {
  const kept = readSecrets(folder);
  const missing = names.filter((name) => !kept[name]);
  for (const name of missing) kept[name] = randomBytes(24).toString('hex');
  if (missing.length > 0) save(folder, kept);
  return kept;
}

export const OWN_SECRETS = ['API_TOKEN', 'INTERNAL_SECRET', 'NOTIFY_SECRET', 'POSTGRES_PASSWORD'];

/** For the compose stack, whose Postgres reads its password from a file of its own. */
export function prepareSecrets(folder: string, databaseUrl: string): void {
  const kept = keepSecrets(folder, OWN_SECRETS);
  const password = kept.POSTGRES_PASSWORD ?? '';
  writePrivate(join(folder, 'postgres-password'), password);
  save(folder, { ...kept, DATABASE_URL: Object.assign(new URL(databaseUrl), { password }).href });
}
