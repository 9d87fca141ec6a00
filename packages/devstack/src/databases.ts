import { randomBytes } from 'node:crypto';
import pg from 'pg';

/** A migrated database that the tests clone. */
export const TEMPLATE = 'holdfast_template';

/** Gives the URL of a new database on a server. */
export async function createDatabase(
  serverUrl: string,
  name: string,
  template = 'template0',
): Promise<string> {
  const client = new pg.Client({
    connectionString: serverUrl,
    connectionTimeoutMillis: 10_000,
    query_timeout: 60_000,
  });
  await client.connect();
  await client
    .query(`CREATE DATABASE ${pg.escapeIdentifier(name)} TEMPLATE ${pg.escapeIdentifier(template)}`)
    .finally(() => client.end());
  return Object.assign(new URL(serverUrl), { pathname: name }).href;
}

export const cloneTemplate = (serverUrl: string): Promise<string> =>
  createDatabase(serverUrl, `holdfast_${randomBytes(6).toString('hex')}`, TEMPLATE);
