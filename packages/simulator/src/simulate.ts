import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Account } from './account.ts';
import { createBackend, type Backend } from './backend.ts';
import { createCourier, type Traffic } from './courier.ts';
import { call } from './http.ts';
import { toDecimal } from './money.ts';
import type { ProviderApi } from './provider-api.ts';
import { createRandom } from './random.ts';
import { abstrapaySender } from './senders/abstrapay.ts';
import { standardSender } from './senders/standard.ts';
import { stripeSender } from './senders/stripe.ts';
import * as stories from './stories.ts';

export interface Simulation {
  ingressUrls: string[];
  ledgerUrls: string[];
  secrets: { abstrapay: string; standard?: string; stripe?: string };
  token: string;
  /** Given where Holdfast is in external approval and calls this API. */
  providerApi?: ProviderApi;
  seed: string;
  accounts: number;
  concurrency: number;
  /** Is asked before each story. */
  isDone: (traffic: Traffic) => boolean;
  signal?: AbortSignal;
}

export interface Report extends Traffic {
  accounts: number;
  /** Empty where Holdfast did everything right. */
  faults: string[];
}

export class NotASandbox extends Error {}

const PLOT = (
  [
    [540, stories.deposit],
    [100, stories.cardPayment],
    [180, stories.widgetWithdrawal],
    [80, stories.headlessWithdrawal],
    [84, stories.purchase],
    [10, stories.irrelevantEvent],
    [3, stories.depositWithoutAmount],
    [3, stories.conflictingDeposit],
  ] satisfies [perThousand: number, stories.Story][]
).flatMap(([perThousand, story]) => Array<stories.Story>(perThousand).fill(story));

async function requireSandbox(url: string) {
  const { status, text } = await call(url, { method: 'GET', path: '/readyz', headers: {} });
  if (status !== 200) throw new NotASandbox(`${url} is not ready: ${text}`);
  if (!text.includes('"sandbox":true')) {
    throw new NotASandbox(
      `${url} may hold real money. The simulator only runs against an instance started with SANDBOX=true.`,
    );
  }
}

/** Gives up only when the ledger has made no headway for a minute. */
async function untilNothingPending(backend: Backend) {
  let [least, since] = [Infinity, Date.now()];
  while (least > 0 && Date.now() - since < 60_000) {
    const { inbox } = await backend.get<{ inbox: { pending: number } | null }>('/v1/status');
    if (inbox && inbox.pending < least) [least, since] = [inbox.pending, Date.now()];
    if (least > 0) await sleep(100);
  }
  return least === 0 ? undefined : `${least} deliveries are still pending`;
}

async function compare(account: Account, backend: Backend) {
  const { available, held } = await backend.get<{ available: string; held: string }>(
    `/v1/accounts/${account.id}/balances/USD`,
  );
  const shown = `${available} available and ${held} held`;
  const expected = `${toDecimal(account.available)} available and ${toDecimal(account.held)} held`;
  return shown === expected ? undefined : `${account.id} has ${shown}, and should have ${expected}`;
}

/** Plays a provider and an operator's backend against Holdfast, then compares each balance with its own books. */
export async function simulate(simulation: Simulation): Promise<Report> {
  const { ingressUrls, ledgerUrls, providerApi, seed } = simulation;
  await Promise.all([...ingressUrls, ...ledgerUrls].map(requireSandbox));

  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, ...(simulation.signal ? [simulation.signal] : [])]);
  setMaxListeners(0, signal);
  const random = createRandom(seed);
  const courier = createCourier(ingressUrls, random, signal);
  const backend = createBackend(ledgerUrls, simulation.token, random, signal);
  const { secrets } = simulation;
  const abstrapay = abstrapaySender(secrets.abstrapay, random);
  const standard = secrets.standard ? standardSender(secrets.standard, random) : undefined;
  const cards = secrets.stripe ? stripeSender(secrets.stripe, random) : undefined;
  // New names each time, so that a second run on one instance starts from zero too.
  const run = randomBytes(2).toString('hex');
  const accounts = Array.from(
    { length: simulation.accounts },
    (_, index) => new Account(`sim-${run}-${index + 1}`),
  );
  const faults: string[] = [];
  const report = (fault?: string) => void (fault && faults.length < 100 && faults.push(fault));

  let told = 0;
  async function tellStories() {
    while (!signal.aborted && !simulation.isDone(courier.traffic)) {
      const own = createRandom(`${seed}/${(told += 1)}`);
      await own.pick(PLOT)({
        account: own.pickSkewed(accounts),
        random: own,
        ...(standard && own.chance(0.25) ? { sender: standard } : { sender: abstrapay, providerApi }),
        cards,
        courier,
        backend,
        signal,
        report,
      });
    }
  }
  await Promise.all(Array.from({ length: simulation.concurrency }, tellStories)).catch((error: unknown) => {
    failed.abort();
    throw error;
  });
  signal.throwIfAborted();

  report(await untilNothingPending(backend));
  for (const account of accounts) report(await compare(account, backend));
  for (const id of providerApi?.contradicted ?? []) report(`Withdrawal ${id} was both approved and denied`);
  return { ...courier.traffic, accounts: accounts.length, faults };
}
