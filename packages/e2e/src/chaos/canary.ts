import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { signForm } from '@holdfast/simulator';
import { SECRETS, type System } from '../system.ts';

/** Enough accounts to cross each partition, almost always. */
const CANARIES = 16;
const GIVE_UP_MS = 120_000;

async function until(succeeds: () => Promise<boolean>) {
  const deadline = Date.now() + GIVE_UP_MS;
  while (!(await succeeds().catch(() => false))) {
    if (Date.now() > deadline) throw new Error(`Posting did not resume within ${GIVE_UP_MS / 1000} s`);
    await sleep(150);
  }
}

/** Resolves once new deposits have been acknowledged and credited again. */
export async function postingResumes({ ingressUrls, ledgerUrls }: System): Promise<void> {
  async function canary(index: number) {
    const account = `canary-${randomUUID()}`;
    const body = signForm(
      { event: 'DEPOSIT', idempotencyKey: account, externalUserId: account, amountInDollar: '1' },
      SECRETS.ABSTRAPAY_SECRET,
    );
    const call = async (urls: string[], path: string, init: RequestInit) =>
      (
        await fetch(`${urls[index % urls.length] ?? ''}${path}`, {
          ...init,
          signal: AbortSignal.timeout(1500),
        })
      ).text();

    await until(async () =>
      (await call(ingressUrls, '/webhooks/abstrapay', { method: 'POST', body })).includes('"error":0'),
    );
    const headers = { authorization: `Bearer ${SECRETS.API_TOKEN}` };
    await until(async () =>
      (await call(ledgerUrls, `/v1/accounts/${account}/balances/USD`, { headers })).includes('"1.00"'),
    );
  }
  await Promise.all(Array.from({ length: CANARIES }, (_, index) => canary(index)));
}
