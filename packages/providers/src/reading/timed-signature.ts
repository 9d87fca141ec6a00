import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Unauthentic } from '../provider.ts';

/** The default of both senders' own libraries. */
const TOLERANCE_S = 300;

interface Signed {
  timestamp?: string;
  /** What the signature covers ahead of the body. */
  prefix: string;
  signatures: string[];
  encoding: 'hex' | 'base64';
}

/** Checks an HMAC-SHA256 over the raw bytes, then its time. Gives nothing where all is well. */
export function findRefusal(
  body: Buffer,
  { timestamp, prefix, signatures, encoding }: Signed,
  keys: (string | Buffer)[],
): Unauthentic | undefined {
  if (!timestamp || signatures.length === 0) return { refusal: 'no_signature' };
  const isAuthentic = keys.some((key) => {
    const expected = Buffer.from(createHmac('sha256', key).update(prefix).update(body).digest(encoding));
    return signatures
      .map((text) => Buffer.from(text))
      .some((given) => given.length === expected.length && timingSafeEqual(given, expected));
  });
  if (!isAuthentic) return { refusal: 'bad_signature' };
  return Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_S
    ? undefined
    : { refusal: 'stale_timestamp' };
}

export const RECEIVED = { status: 200, json: '{"received":true}' };
export const NOT_AUTHENTIC = {
  status: 401,
  json: '{"received":false,"detail":"The signature is wrong, or its time is over five minutes off."}',
};
