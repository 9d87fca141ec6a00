import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  describeError,
  problemSchema,
  readSettings,
  SetupError,
  urlSetting,
  type Environment,
} from '@holdfast/service';
import { z } from 'zod';
import { clientEnvironment, dataFolder } from '../instance/data-folder.ts';

const TIMEOUT_MS = 60_000;
const ATTEMPTS = 3;

/** The ledger said no. */
export class Refused extends Error {}

type Query = Record<string, string | number | undefined>;

export interface Api {
  get: <Reply>(path: string, query?: Query) => Promise<Reply>;
  send: <Reply>(
    method: 'POST' | 'PUT' | 'DELETE',
    path: string,
    body: object,
    idempotencyKey?: string,
  ) => Promise<Reply>;
}

/** Writes a path with its parts escaped, so that an id stays an id. */
export const at = (parts: TemplateStringsArray, ...ids: string[]): string =>
  String.raw({ raw: parts }, ...ids.map(encodeURIComponent));

/** The ledger API of the local instance, or the one at `LEDGER_URL`. */
export function connect(given: Environment = process.env): Api {
  const env = clientEnvironment(given);
  if (!env.API_TOKEN)
    throw new SetupError(
      `No instance is running in ${dataFolder(env)}. Set HOLDFAST_DATA, or LEDGER_URL and API_TOKEN.`,
    );
  const { LEDGER_URL } = readSettings(z.object({ LEDGER_URL: urlSetting }), env);
  const authorization = `Bearer ${env.API_TOKEN}`;

  async function request<Reply>(path: string, init: RequestInit, attempt = 1): Promise<Reply> {
    const response = await fetch(new URL(path, LEDGER_URL), {
      ...init,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error: unknown) => {
      throw new Error(`The ledger at ${LEDGER_URL} does not answer: ${describeError(error)}`);
    });
    const reply: unknown = await response.json();
    if (response.ok) return reply as Reply;
    const { code, detail } = problemSchema.parse(reply);
    if (response.status < 500) throw new Refused(`${detail} (${code})`);
    if (response.status !== 503 || attempt === ATTEMPTS) throw new Error(`${detail} (${code})`);
    await sleep(2000);
    return request(path, init, attempt + 1);
  }

  return {
    get(path, query = {}) {
      const pairs = Object.entries(query).flatMap(([name, value]) =>
        value === undefined ? [] : [[name, String(value)] as [string, string]],
      );
      return request(`${path}?${new URLSearchParams(pairs).toString()}`, { headers: { authorization } });
    },
    send: (method, path, body, idempotencyKey = randomUUID()) =>
      request(path, {
        method,
        headers: { authorization, 'idempotency-key': idempotencyKey },
        body: JSON.stringify(body),
      }),
  };
}
