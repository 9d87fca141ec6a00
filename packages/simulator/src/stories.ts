// Each story is one thing that a user does, with all the webhooks and calls that it causes.
import { randomUUID } from 'node:crypto';
import type { Account } from './account.ts';
import type { Backend } from './backend.ts';
import type { Courier } from './courier.ts';
import { toDecimal } from './money.ts';
import type { ProviderApi } from './provider-api.ts';
import type { Random } from './random.ts';
import type { CardSender, PayingSender, Payment } from './senders/sender.ts';

export interface Scene {
  account: Account;
  sender: PayingSender;
  cards?: CardSender;
  random: Random;
  courier: Courier;
  backend: Backend;
  /** Given where the provider is in external approval. */
  providerApi?: ProviderApi;
  signal: AbortSignal;
  report: (fault: string | undefined) => void;
}

export type Story = (scene: Scene) => Promise<unknown>;

const newPayment = ({ account, random }: Scene, maxDollars: number): Payment => ({
  id: randomUUID(),
  account: account.id,
  cents: random.between(100, maxDollars * 100),
});

export async function deposit(scene: Scene): Promise<Payment> {
  const payment = newPayment(scene, 400);
  await scene.account.credit(payment.cents, () => scene.courier.fromOutbox(scene.sender.deposit(payment)));
  return payment;
}

export const depositWithoutAmount: Story = (scene) =>
  scene.courier.fromOutbox(scene.sender.deposit({ ...newPayment(scene, 1), cents: null }));

export const conflictingDeposit: Story = async (scene) => {
  const first = await deposit(scene);
  await scene.courier.fromOutbox(scene.sender.deposit({ ...first, cents: first.cents * 10 }));
};

/** All its events race each other, refunds and disputes included. */
export const cardPayment: Story = async (scene) => {
  const { account, cards, random, courier } = scene;
  if (!cards) return deposit(scene);
  const payment = newPayment(scene, 400);
  const webhooks = [cards.deposit(payment), ...cards.confirmations(payment)];
  let [atRisk, kept] = [0, payment.cents];
  for (const kind of ['refund', 'refund', 'dispute'] as const) {
    if (!random.chance(0.1)) continue;
    const cents = random.between(1, Math.floor(payment.cents / 3));
    const [taken, returned] = cards.deduction(payment, kind, cents);
    const isUndone = random.chance(0.4);
    webhooks.splice(random.between(0, webhooks.length), 0, ...(isUndone ? [returned, taken] : [taken]));
    atRisk += cents;
    if (!isUndone) kept -= cents;
  }
  // For a moment all of it may be there, and for another all that was ever taken may be gone.
  await account.credit(payment.cents, () =>
    account.inDoubt(atRisk, () => Promise.all(webhooks.map(courier.fromOutbox)), payment.cents - kept),
  );
  return undefined;
};

export const irrelevantEvent: Story = ({ courier, sender }) => courier.fromOutbox(sender.irrelevant());

/** Ends an approved withdrawal one way or another. Its events race each other, and may say little. */
async function close(
  scene: Scene,
  withdrawal: Payment,
  takeEffect: (send: () => Promise<unknown>) => Promise<unknown>,
) {
  const { account, sender, random, courier } = scene;
  const terse = () => (random.chance(0.2) ? { id: withdrawal.id } : withdrawal);
  const webhooks = random.chance(0.2) ? [sender.failure(terse(), true), sender.failure(terse(), true)] : [];
  const ending = random.between(1, 100);
  const paid = ending <= 70 ? withdrawal.cents : ending <= 75 ? withdrawal.cents - 50 : 0;

  if (ending > 95) account.held += withdrawal.cents;
  else if (paid === withdrawal.cents) webhooks.push(sender.completion(terse()));
  else if (paid > 0) webhooks.push(sender.completion({ ...withdrawal, cents: paid }));
  else webhooks.push(ending <= 85 ? sender.cancellation(terse()) : sender.failure(terse(), false));
  if (random.chance(0.5)) webhooks.reverse();

  const freed = ending > 95 ? 0 : withdrawal.cents - paid;
  await account.credit(freed, () => takeEffect(() => Promise.all(webhooks.map(courier.fromOutbox))));
}

async function askInline({ sender, courier, random, report }: Scene, withdrawal: Payment) {
  const request = sender.request(withdrawal);
  const answer = await courier.inline(request);
  if (!answer) {
    // The provider gives the withdrawal up, but a try whose reply was lost may have left a hold.
    await courier.fromOutbox(sender.cancellation(withdrawal));
    return 'unanswered';
  }
  const verdict = sender.verdict(answer);
  const again = random.chance(0.1) ? await courier.inline(request) : undefined;
  if (again && sender.verdict(again) !== verdict)
    report(`Withdrawal ${withdrawal.id} got two different answers`);
  return verdict;
}

async function askExternal(
  { sender, courier, signal }: Scene,
  providerApi: ProviderApi,
  withdrawal: Payment,
) {
  const [approved] = await Promise.all([
    providerApi.decisionFor(withdrawal.id, signal),
    courier.fromOutbox(sender.request(withdrawal)),
  ]);
  return approved ? 'ok' : 'denied';
}

export const widgetWithdrawal: Story = async (scene) => {
  const { account, backend, providerApi, report } = scene;
  const withdrawal = newPayment(scene, 600);
  const { approved, fault } = await account.ask(withdrawal.cents, () =>
    providerApi ? askExternal(scene, providerApi, withdrawal) : askInline(scene, withdrawal),
  );
  report(fault);
  if (!approved) return;

  const { data } = await backend.get<{ data: { state: string; amount: string }[] }>(
    `/v1/withdrawals?providerId=${withdrawal.id}`,
  );
  if (data[0]?.state !== 'held' || data[0].amount !== toDecimal(withdrawal.cents))
    report(`Withdrawal ${withdrawal.id} was approved without its hold`);
  await close(scene, withdrawal, (send) => send());
};

export const headlessWithdrawal: Story = async (scene) => {
  const { account, sender, backend, random, report } = scene;
  const withdrawal = newPayment(scene, 600);
  const terms = {
    account: account.id,
    currency: 'USD',
    amount: toDecimal(withdrawal.cents),
    provider: sender.name,
  };
  let holdId = '';
  const { approved, fault } = await account.ask(withdrawal.cents, async () => {
    const { id, code } = await backend.post<{ id: string }>('/v1/withdrawals', {
      ...terms,
      reference: `payout-${randomUUID()}`,
    });
    holdId = id;
    return code ?? 'ok';
  });
  report(fault);
  if (!approved) return;

  async function attach() {
    const { code } = await backend.post(`/v1/withdrawals/${holdId}/attach`, { providerId: withdrawal.id });
    report(code && `Withdrawal ${withdrawal.id} could not be attached: ${code}`);
  }
  // Until the id is attached, an early completion is debited beside the reserve.
  const eventsFirst = (send: () => Promise<unknown>) =>
    account.inDoubt(withdrawal.cents, () => send().then(attach));
  await close(scene, withdrawal, random.chance(0.3) ? eventsFirst : (send) => attach().then(send));
};

export const purchase: Story = async ({ account, backend, random, report }) => {
  const cents = random.between(100, 9000);
  const body = {
    currency: 'USD',
    amount: toDecimal(-cents),
    reason: 'Purchase',
    category: 'purchases',
    reference: `order-${random.hex(8)}`,
  };
  const { fault } = await account.ask(cents, async () => {
    const { code } = await backend.post(`/v1/accounts/${account.id}/adjustments`, body);
    // An adjustment sees only what is posted, so it may be refused while a deposit is on its way.
    return code ? 'denied' : 'ok';
  });
  report(fault);
};
