import { randomUUID } from 'node:crypto';

export const newUser = () => `user-${randomUUID()}`;

export const deposit = (externalUserId, amountInDollar, more = {}) => ({
  event: 'DEPOSIT',
  idempotencyKey: randomUUID(),
  externalUserId,
  amountInDollar,
  transactionHash: `0x${randomUUID().replaceAll('-', '')}`,
  ...more,
});

/** The webhooks that one withdrawal can cause. */
export function withdrawal(externalUserId, amountInUsd, id = randomUUID()) {
  const full = { withdrawRequestId: id, externalUserId, amountInUsd };
  return {
    id,
    request: { event: 'WITHDRAW_REQUEST', ...full, address: '0xabc' },
    complete: { event: 'WITHDRAW_COMPLETE', ...full },
    terseComplete: { event: 'WITHDRAW_COMPLETE', withdrawRequestId: id },
    cancelled: { event: 'WITHDRAW_CANCELLED', withdrawRequestId: id, eventId: randomUUID() },
  };
}
