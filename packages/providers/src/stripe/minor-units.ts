import { excerpt, type Amount } from '@holdfast/events';
import { Unpostable, type Get } from '../reading/fields.ts';

// From docs.stripe.com/currencies, which is not ISO 4217: ISK and UGX have no minor unit, yet travel in hundredths.
const ZERO_DECIMAL = new Set('BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF'.split(' '));
const THREE_DECIMAL = new Set('BHD JOD KWD OMR TND'.split(' '));

const unitOf = (currency: string) =>
  ZERO_DECIMAL.has(currency) ? 10n ** 18n : THREE_DECIMAL.has(currency) ? 10n ** 15n : 10n ** 16n;

export function readMinorUnits(get: Get, name: string, currency: string): Amount {
  const text = get(name);
  if (text === undefined) throw new Unpostable('missing_amount', `${name} is missing.`);
  if (!/^\d{1,20}$/.test(text))
    throw new Unpostable('invalid_amount', `${name} is ${JSON.stringify(excerpt(text, 60))}.`);
  return BigInt(text) * unitOf(currency);
}
