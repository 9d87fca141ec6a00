import { z } from 'zod';

/** An exact sum of money, in units of 10⁻¹⁸. */
export type Amount = bigint;

const DECIMALS = 18;
const AMOUNT = /^-?\d{1,20}(\.\d{1,18})?$/;
const TOTAL = /^-?\d+(\.\d{1,18})?$/;

/** For text already known to be a plain decimal, such as a `numeric` from Postgres. */
export function toAmount(decimal: string): Amount {
  const [whole = '', fraction = ''] = decimal.split('.');
  return BigInt(whole + fraction.padEnd(DECIMALS, '0'));
}

export const parseAmount = (text: string): Amount | undefined =>
  AMOUNT.test(text) ? toAmount(text) : undefined;

/** Writes at least two decimals, and as many more as the amount has. */
export function formatAmount(amount: Amount): string {
  if (amount < 0n) return `-${formatAmount(-amount)}`;
  const digits = amount.toString().padStart(DECIMALS + 1, '0');
  const point = digits.length - DECIMALS;
  let end = digits.length;
  while (end > point + 2 && digits[end - 1] === '0') end -= 1;
  return `${digits.slice(0, point)}.${digits.slice(point, end)}`;
}

function decimalCodec(pattern: RegExp, expected: string) {
  const text = z.string({ error: expected }).regex(pattern, expected).meta({ example: '12.50' });
  return z.codec(text, z.bigint(), { decode: toAmount, encode: formatAmount });
}

export const amountSchema = decimalCodec(
  AMOUNT,
  'must be a decimal in quotes, such as "12.50", with up to 20 digits before the point and 18 after',
);

export const positiveAmountSchema = amountSchema.refine((amount) => amount > 0n, 'must be more than zero');

/** A sum of amounts, which may be longer than any one of them. */
export const totalSchema = decimalCodec(TOTAL, 'must be a decimal in quotes');

/** JSON in which each amount is decimal text. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value, (_name, field: unknown) => (typeof field === 'bigint' ? formatAmount(field) : field));
