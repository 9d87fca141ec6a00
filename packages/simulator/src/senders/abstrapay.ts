import { hash, randomUUID } from 'node:crypto';
import { toDecimal } from '../money.ts';
import type { Random } from '../random.ts';
import type { Closing, PayingSender, Webhook } from './sender.ts';

type Fields = Record<string, string | undefined>;

/** The body of a webhook, as AbstraPay signs and encodes it. */
export function signForm(fields: Fields, secret: string): string {
  const given = Object.entries(fields).filter((field): field is [string, string] => field[1] !== undefined);
  const text = given
    .filter(([, value]) => !['', 'null', 'undefined'].includes(value))
    .sort(([a], [b]) => a.localeCompare(b, 'en'))
    .map((field) => field.join('='))
    .join('&');
  return new URLSearchParams([...given, ['hash', hash('md5', text + secret)]]).toString();
}

export function abstrapaySender(secret: string, random: Random): PayingSender {
  function webhook(fields: Fields): Webhook {
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const body = signForm(fields, secret);
    return () => ({ method: 'POST', path: '/webhooks/abstrapay', headers, body });
  }

  const withdrawal = ({ id, account, cents }: Closing) => ({
    withdrawRequestId: id,
    externalUserId: account,
    amountInUsd: cents === undefined ? undefined : toDecimal(cents),
    sessionRef: randomUUID(),
  });

  return {
    name: 'abstrapay',
    deposit({ id, account, cents }) {
      const tokenUnits = `${cents ?? random.between(1, 99_999)}0000`;
      return webhook({
        event: 'DEPOSIT',
        depositId: String(random.between(100_000, 999_999)),
        idempotencyKey: id,
        externalUserId: account,
        amount: tokenUnits,
        amountInDollar: cents === null ? 'null' : `${toDecimal(cents)}0000`,
        grossAmount: tokenUnits,
        feeAmount: '0',
        feeInDollar: cents === null ? 'null' : `${toDecimal(Math.floor(cents / 200))}0000`,
        type: 'ERC20',
        contractAddress: `0x${'83'.repeat(20)}`,
        transactionHash: `0x${random.hex(64)}`,
        chainId: '8453',
        confirmedAt: new Date().toISOString(),
      });
    },
    irrelevant: () => webhook({ event: 'SESSION_OPENED', sessionRef: randomUUID() }),
    request: (asked) =>
      webhook({
        event: 'WITHDRAW_REQUEST',
        ...withdrawal(asked),
        type: 'DIRECT_TRANSFER',
        address: `0x${random.hex(40)}`,
      }),
    completion: (paid) => webhook({ event: 'WITHDRAW_COMPLETE', ...withdrawal(paid) }),
    failure: (failed, retryable) =>
      webhook({
        event: 'WITHDRAW_FAILED',
        ...withdrawal(failed),
        eventId: randomUUID(),
        retryable: String(retryable),
      }),
    cancellation: (ended) =>
      webhook({ event: 'WITHDRAW_CANCELLED', ...withdrawal(ended), eventId: randomUUID() }),
    verdict({ text }) {
      const { error } = JSON.parse(text) as { error: unknown };
      return error === 0 ? 'ok' : error === 2 ? 'insufficient_funds' : 'denied';
    },
  };
}
