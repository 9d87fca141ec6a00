import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { readSettings, SetupError, type Environment, type OnStop } from '@holdfast/service';
import lockfile from 'proper-lockfile';
import { z } from 'zod';

export const folderSettings = z.object({ HOLDFAST_DATA: z.string().default('.data') });

export const SECRETS_FILE = 'secrets.env';
const INSTANCE_FILE = 'instance.json';
const GENERATED = ['ABSTRAPAY_SECRET', 'API_TOKEN', 'INTERNAL_SECRET', 'NOTIFY_SECRET', 'POSTGRES_PASSWORD'];

export const dataFolder = (env: Environment): string =>
  resolve(readSettings(folderSettings, env).HOLDFAST_DATA);

export const withoutEmpty = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).filter(([, value]) => value));

/** Owner-only, and whole at any moment. */
export function writePrivate(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

const readIfThere = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);
const readSecrets = (folder: string) =>
  parseEnv(readIfThere(join(folder, SECRETS_FILE)) ?? '') as Environment;

/** Takes the folder for this process. Gives the settings with the missing secrets added, which it keeps there. */
export async function claimFolder(folder: string, env: Environment, onStop: OnStop): Promise<Environment> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  try {
    // Waits long enough for the lock of a killed instance to go stale.
    const retries = { retries: 28, factor: 1, minTimeout: 250 };
    const release = await lockfile.lock(join(folder, 'instance'), {
      realpath: false,
      stale: 5000,
      retries,
      onCompromised: () => undefined,
    });
    onStop(() => release().catch(() => undefined));
  } catch {
    throw new SetupError(
      `Another Holdfast is using ${folder}. Stop it, or set HOLDFAST_DATA to another folder.`,
    );
  }

  const kept = readSecrets(folder);
  const missing = GENERATED.filter((name) => !env[name] && !kept[name]);
  for (const name of missing) kept[name] = randomBytes(24).toString('hex');
  const lines = Object.entries(kept).map(([name, value = '']) => `${name}=${value}\n`);
  if (missing.length > 0) writePrivate(join(folder, SECRETS_FILE), lines.join(''));
  return { ...kept, ...withoutEmpty(env) };
}

export const localUrls = (env: Environment): { INGRESS_URL: string; LEDGER_URL: string } => ({
  INGRESS_URL: `http://127.0.0.1:${env.INGRESS_PORT ?? '8080'}`,
  LEDGER_URL: `http://127.0.0.1:${env.LEDGER_PORT ?? '8081'}`,
});

/** While an instance runs, this file lets the other commands find it. */
export function publishInstance(folder: string, env: Environment, onStop: OnStop): void {
  const { DATABASE_URL, API_TOKEN, ABSTRAPAY_AMOUNT_FIELD, STRIPE_ACCOUNT_KEY } = env;
  const path = join(folder, INSTANCE_FILE);
  writePrivate(path, JSON.stringify({ ...localUrls(env), DATABASE_URL, API_TOKEN, ABSTRAPAY_AMOUNT_FIELD, STRIPE_ACCOUNT_KEY }));
  onStop(() => Promise.resolve(rmSync(path, { force: true })));
}

/** The environment, with the local instance's settings for those that it lacks. */
export function clientEnvironment(env: Environment): Environment {
  const folder = dataFolder(env);
  const instance = JSON.parse(readIfThere(join(folder, INSTANCE_FILE)) ?? '{}') as Environment;
  const given = withoutEmpty(env);
  return { ...localUrls(given), ...readSecrets(folder), ...instance, ...given };
}
