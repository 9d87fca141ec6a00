import { hash, timingSafeEqual } from 'node:crypto';
import { Problem } from '@holdfast/service';

const MAX_FIELDS = 1000;
const ENCODED = /[%+]/;

export interface Form {
  /** Each field as it arrived. A name may repeat. */
  pairs: [name: string, value: string][];
  /** The fields that the signature covers. Any other counts as absent. */
  signed: Map<string, string>;
  signedText: string;
  signature: string;
}

const isSigned = (pair: [string, string]) =>
  pair[0] !== 'hash' && pair[1] !== '' && pair[1] !== 'null' && pair[1] !== 'undefined';

/** `URLSearchParams` for the few fields that need decoding: it is slower than all the rest of the check. */
function decodeField(field: string): [string, string] {
  if (ENCODED.test(field)) return [...new URLSearchParams(`&${field}`)][0] ?? ['', ''];
  const equals = field.indexOf('=');
  return equals < 0 ? [field, ''] : [field.slice(0, equals), field.slice(equals + 1)];
}

export function parseForm(body: Buffer): Form {
  const fields = body.toString().split('&', MAX_FIELDS + 1);
  if (fields.length > MAX_FIELDS) {
    throw new Problem(413, 'too_many_fields', `A webhook may have up to ${MAX_FIELDS} fields.`);
  }
  const pairs = fields.filter(Boolean).map(decodeField);
  const signed = new Map<string, string>();
  let signedText = '';
  // As the provider orders them. Naming the locale keeps this machine's own out of it.
  for (const pair of pairs.filter(isSigned).sort((a, b) => a[0].localeCompare(b[0], 'en'))) {
    signed.set(pair[0], pair[1]);
    signedText += `${signedText && '&'}${pair[0]}=${pair[1]}`;
  }
  return { pairs, signed, signedText, signature: pairs.find((pair) => pair[0] === 'hash')?.[1] ?? '' };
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
    .map((field) => (decodeField(field)[0] === 'hash' ? 'hash=***' : field))
    .join('&');
