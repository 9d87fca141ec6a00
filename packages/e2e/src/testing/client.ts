import { randomUUID } from 'node:crypto';
import { signForm } from '@holdfast/simulator';
import { SECRETS } from '../system.ts';
import { loadContract } from './contract.ts';
import { eventually } from './eventually.ts';
import { deposit, newUser } from './webhooks.ts';

export const sign = (fields, secret = SECRETS.ABSTRAPAY_SECRET) => signForm(fields, secret);

async function call(url, init) {
  const response = await fetch(url, { signal: AbortSignal.timeout(30_000), ...init });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

/** Plays the provider and the operator's backend against a running Holdfast. */
export async function connect(ingressUrl, ledgerUrl) {
  const contract = await loadContract(ledgerUrl);

  async function api(method, path, body, headers = {}) {
    const reply = await call(ledgerUrl + path, {
      method,
      headers: { authorization: `Bearer ${SECRETS.API_TOKEN}`, 'idempotency-key': randomUUID(), ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    contract.check(method, path, reply.status, reply.headers.get('content-type'), reply.body);
    return reply;
  }

  const succeeding = (method) => async (path, body, headers) => {
    const reply = await api(method, path, body, headers);
    expect(reply.status < 300 || reply.body).toBe(true);
    return reply.body;
  };
  const [get, post, put] = ['GET', 'POST', 'PUT'].map(succeeding);

  const postWebhook = (body, headers, provider = 'abstrapay') =>
    call(`${ingressUrl}/webhooks/${provider}`, { method: 'POST', body, headers });

  /** Gives the `error` of the reply. */
  async function deliver(fields) {
    const { status, body } = await postWebhook(sign(fields));
    expect(status).toBe(200);
    return body.error;
  }

  async function ack(...webhooks) {
    for (const fields of webhooks) expect(await deliver(fields)).toBe(0);
  }

  /** Once nothing is pending no balance can still change, so no test needs to sleep. */
  const drained = () => eventually(async () => expect((await get('/v1/status')).inbox.pending).toBe(0));

  /** Such as `60.00/40.00`, for available and held. */
  async function standing(user, currency = 'USD') {
    const { available, held } = await get(`/v1/accounts/${encodeURIComponent(user)}/balances/${currency}`);
    return `${available}/${held}`;
  }

  async function reviews(user) {
    await drained();
    return (await get(`/v1/reviews?account=${encodeURIComponent(user)}`)).data;
  }

  return {
    contract,
    api,
    get,
    post,
    put,
    postWebhook,
    deliver,
    ack,
    drained,
    standing,
    reviews,
    reasons: async (user) => (await reviews(user)).map(({ reason }) => reason),
    /** Gives the `code` of the refusal. */
    refusal: async (path, body, headers) => (await api('POST', path, body, headers)).body.code,
    withdrawalOf: async ({ id }) => (await get(`/v1/withdrawals?providerId=${id}`)).data[0],
    pause: (name, paused) => put(`/v1/pauses/${name}`, { paused, reason: 'A test' }),
    async expectStanding(user, expected, currency) {
      await drained();
      expect(await standing(user, currency)).toBe(expected);
    },
    async funded(amount) {
      const user = newUser();
      await ack(deposit(user, amount));
      await drained();
      return user;
    },
  };
}
