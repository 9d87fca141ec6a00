// Traffic that keeps no books. It is there to be looked at.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { createCourier } from './courier.ts';
import { call } from './http.ts';
import { createRandom } from './random.ts';
import { abstrapaySender } from './senders/abstrapay.ts';

const random = createRandom('demo');
const TRICKLE_FOR_MS = 8 * 3_600_000;

/** Large withdrawals, a payout that nobody approved, and a few webhooks under a wrong secret. */
export async function leaveWorkForAPerson(
  ingressUrl: string,
  secret: string,
  signal: AbortSignal,
): Promise<void> {
  const { fromOutbox } = createCourier([ingressUrl], random, signal);
  const sender = abstrapaySender(secret, random);
  const payment = (account: string, cents: number) => ({ id: randomUUID(), account, cents });
  for (const account of ['user-20417', 'user-31958', 'user-40266']) {
    await fromOutbox(sender.deposit(payment(account, random.between(600_000, 900_000))));
    await fromOutbox(sender.request(payment(account, random.between(120, 480) * 1000)));
  }
  await fromOutbox(sender.completion(payment('user-55102', 7500)));
  for (let sent = 0; sent < 3; sent += 1)
    await call(ingressUrl, abstrapaySender('a wrong secret', random).irrelevant()());
}

/** A few deposits a second, rising and falling, until it is told to stop. */
export async function trickle(ingressUrl: string, secret: string, signal: AbortSignal): Promise<void> {
  const sender = abstrapaySender(secret, random);
  for (const endsAt = Date.now() + TRICKLE_FOR_MS; !signal.aborted && Date.now() < endsAt;) {
    await call(
      ingressUrl,
      sender.deposit({
        id: randomUUID(),
        account: `user-${random.between(10_000, 10_300)}`,
        cents: random.between(500, 30_000),
      })(),
    );
    await sleep(120 + 70 * Math.sin(Date.now() / 100_000) + random.between(0, 40));
  }
}
