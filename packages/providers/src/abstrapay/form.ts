import { hash, timingSafeEqual } from 'node:crypto';
import { Problem } from '@holdfast/service';

const MAX_FIELDS = 1000;

// The provider orders names with `localeCompare`. Naming the locale keeps this machine's own out of it.
const { compare } = new Intl.Collator('en');

export interface Form {
  /** Each field as it arrived. A name may repeat. */
  pairs: [name: string, value: string][];
  /** The fields that the signature covers. Any other counts as absent. */
  signed: Map<string, string>;
  signedText: string;
  signature: string;
}

const isSigned = ([name, value]: [string, string]) =>
  name !== 'hash' && value !== '' && value !== 'null' && value !== 'undefined';

export function parseForm(body: Buffer): Form {
  const text = body.toString();
  if (text.split('&', MAX_FIELDS + 1).length > MAX_FIELDS) {
    throw new Problem(413, 'too_many_fields', `A webhook may have up to ${MAX_FIELDS} fields.`);
  }
  const params = new URLSearchParams(text);
  const pairs = [...params];
  const signed = pairs.filter(isSigned).sort(([a], [b]) => compare(a, b));
  return {
    pairs,
    signed: new Map(signed),
    signedText: signed.map(([name, value]) => `${name}=${value}`).join('&'),
    signature: params.get('hash') ?? '',
  };
}

export function isSignedWith({ signedText, signature }: Form, secret: string): boolean {
  const given = Buffer.from(signature);
  const expected = Buffer.from(hash('md5', signedText + secret));
  return given.length === expected.length && timingSafeEqual(given, expected);
}

/** A delivery is valid for ever, so its signature is a credential. */
export const maskSignature = (body: Buffer): string =>
  body
    .toString()
    .split('&')
    .map((field) => (new URLSearchParams(field).has('hash') ? 'hash=***' : field))
    .join('&');
