// The ledger's rows as the API and the ledger events show them.
import { amountSchema, denialSchema, eventSchema, totalSchema, type Event } from '@holdfast/events';
import { z } from 'zod';
import { entryId, type AccountRef, type Balance, type Entry, type Hold, type Review } from './model.ts';
import { isPostable, isRetryable } from './review-actions.ts';

export const timeSchema = z.codec(z.iso.datetime({ offset: true }), z.date(), {
  decode: (text) => new Date(text),
  encode: (date) => date.toISOString(),
});

const optionalText = z.string().nullable();

export const balanceSchema = z
  .object({
    account: z.string(),
    currency: z.string(),
    available: totalSchema,
    held: totalSchema,
    version: z.int().describe('Goes up by one with each entry.'),
  })
  .meta({ id: 'Balance' });

export const balanceView = (
  { account, currency }: AccountRef,
  { available, held, version }: Pick<Balance, 'available' | 'held' | 'version'> = {
    available: 0n,
    held: 0n,
    version: 0,
  },
): z.output<typeof balanceSchema> => ({ account, currency, available, held, version });

const bookSchema = z.enum(['available', 'held', 'provider', 'operator', 'transfers']);

export const entrySchema = z
  .object({
    id: z.string(),
    kind: z.enum([
      'deposit',
      'hold',
      'release',
      'payout',
      'capture',
      'adjustment',
      'transfer',
      'reversal',
      'refund',
      'dispute',
    ]),
    account: z.string(),
    currency: z.string(),
    amount: amountSchema.describe('Always above zero. It moved from `debit` to `credit`.'),
    debit: bookSchema,
    credit: bookSchema,
    balance: balanceSchema.describe('After this entry.'),
    postedAt: timeSchema,
    occurredAt: timeSchema.nullable().describe("By the provider's clock, where it says."),
    deliveryId: optionalText,
    callId: optionalText,
    holdId: optionalText,
    provider: optionalText,
    fee: amountSchema.nullable().describe('What the provider kept. It is no part of the amount.'),
    reference: optionalText,
    category: optionalText,
    reason: optionalText,
    reverses: optionalText,
  })
  .meta({ id: 'Entry' });

export function entryView(ref: AccountRef, entry: Entry): z.output<typeof entrySchema> {
  const { kind, amount, debit, credit, postedAt, occurredAt, holdId, provider, fee, reference, category } =
    entry;
  return {
    id: entryId(entry),
    kind,
    account: ref.account,
    currency: ref.currency,
    amount,
    debit,
    credit,
    balance: balanceView(ref, entry),
    postedAt,
    occurredAt,
    deliveryId: entry.byCall ? null : entry.causeId,
    callId: entry.byCall ? entry.causeId : null,
    holdId,
    provider,
    fee,
    reference,
    category,
    reason: entry.reason,
    reverses: entry.reverses,
  };
}

export const holdStateSchema = z.enum([
  'unknown',
  'awaiting_approval',
  'held',
  'denied',
  'released',
  'settled',
  'merged',
]);

export const holdSchema = z
  .object({
    id: z.string(),
    kind: z.enum(['withdrawal', 'order']),
    state: holdStateSchema,
    origin: z
      .enum(['inline', 'external', 'api'])
      .nullable()
      .describe('Null where no request for it was seen.'),
    account: optionalText,
    currency: z.string(),
    amount: amountSchema.nullable(),
    paid: amountSchema.nullable(),
    denial: optionalText.describe(`One of: ${denialSchema.options.join(', ')}.`),
    provider: optionalText,
    providerId: optionalText,
    reference: optionalText,
    address: optionalText,
    mergedInto: optionalText,
    createdAt: timeSchema,
    updatedAt: timeSchema,
  })
  .meta({ id: 'Hold', description: 'A withdrawal or an order.' });

export function holdView({ answered, idless, staleAt, ...shown }: Hold): z.output<typeof holdSchema> {
  return shown;
}

export const reviewSchema = z
  .object({
    id: z.string(),
    reason: z.string(),
    detail: z.string(),
    status: z.string().describe('`open`, or how it ended: `posted`, `retried`, `dismissed` or `cleared`.'),
    account: optionalText,
    currency: optionalText,
    holdId: optionalText,
    deliveryId: optionalText,
    callId: optionalText,
    event: eventSchema.nullable(),
    canPost: z.boolean(),
    canRetry: z.boolean(),
    openedAt: timeSchema,
    resolvedAt: timeSchema.nullable(),
    resolvedBy: optionalText.describe('The id of the call that ended it.'),
  })
  .meta({ id: 'Review' });

export const eventOfReview = ({ event }: Review): Event | null =>
  event ? eventSchema.parse(JSON.parse(event)) : null;

export function reviewView(review: Review): z.output<typeof reviewSchema> {
  const { paymentId, ...shown } = review;
  const event = eventOfReview(review);
  const isOpen = review.status === 'open';
  return {
    ...shown,
    event,
    canPost: isOpen && isPostable(review, event),
    canRetry: isOpen && isRetryable(review, event),
  };
}
