import { setTimeout as sleep } from 'node:timers/promises';
import { call, isRetryable, type Answer } from './http.ts';
import type { Random } from './random.ts';
import type { Webhook } from './senders/sender.ts';

/** How much faster than a real provider's the waits between attempts pass. */
const CLOCK_SPEED = 200;
const INLINE_WAITS_S = [5, 5];
const OUTBOX_WAITS_S = [20, 40, 80, 160];
const ADMIN_RESEND_AFTER_S = 200;
const REDELIVERY_CHANCE = 0.1;

export interface Traffic {
  acknowledged: number;
  redelivered: number;
  failedAttempts: number;
  deadLettered: number;
}

/** Delivers webhooks by the provider's rules. */
export interface Courier {
  traffic: Traffic;
  /** Gives nothing where all three tries failed. */
  inline: (webhook: Webhook) => Promise<Answer | undefined>;
  /** Resolves once it is acknowledged, if need be after an admin has resent it from the dead letters. */
  fromOutbox: (webhook: Webhook) => Promise<Answer>;
}

export function createCourier(ingressUrls: string[], random: Random, signal: AbortSignal): Courier {
  const traffic = { acknowledged: 0, redelivered: 0, failedAttempts: 0, deadLettered: 0 };
  const wait = (seconds: number) => sleep((seconds * 1000) / CLOCK_SPEED, undefined, { signal });

  async function tryWith(waits: number[], webhook: Webhook) {
    for (const seconds of [0, ...waits]) {
      if (seconds > 0) await wait(seconds);
      const outgoing = webhook();
      const headers = { ...outgoing.headers, 'holdfast-simulated': 'true' };
      const answer = await call(random.pick(ingressUrls), { ...outgoing, headers });
      if (answer.status === 200) {
        traffic.acknowledged += 1;
        return answer;
      }
      if (!isRetryable(answer)) throw new Error(`A webhook got HTTP ${answer.status}: ${answer.text}`);
      traffic.failedAttempts += 1;
    }
    return undefined;
  }

  async function untilAcknowledged(webhook: Webhook): Promise<Answer> {
    const answer = await tryWith(OUTBOX_WAITS_S, webhook);
    if (answer) return answer;
    traffic.deadLettered += 1;
    await wait(ADMIN_RESEND_AFTER_S);
    return untilAcknowledged(webhook);
  }

  return {
    traffic,
    inline: (webhook) => tryWith(INLINE_WAITS_S, webhook),
    async fromOutbox(webhook) {
      if (!random.chance(REDELIVERY_CHANCE)) return untilAcknowledged(webhook);
      traffic.redelivered += 1;
      const copy = wait(random.between(0, 5)).then(() => untilAcknowledged(webhook));
      return (await Promise.all([untilAcknowledged(webhook), copy]))[0];
    },
  };
}
