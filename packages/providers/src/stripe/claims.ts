// What each of Stripe's events says about a payment.
import type { Amount, Claim } from '@holdfast/events';
import { readId, type Get } from '../reading/fields.ts';
import { at, fieldsOf } from '../reading/json.ts';
import { readMinorUnits } from './minor-units.ts';

export interface Subject {
  object: unknown;
  get: Get;
  currency: string;
  /** Before API version 2025-03-31, Stripe counts the uncaptured rest of a payment as refunded. */
  refundsUncaptured: boolean;
}

const amount = ({ get, currency }: Subject, name: string) => readMinorUnits(get, name, currency);

function uncapturedRest(subject: Subject, captured: Amount) {
  const rest =
    subject.refundsUncaptured && captured > 0n && subject.get('amount')
      ? amount(subject, 'amount') - captured
      : 0n;
  return rest > 0n ? rest : undefined;
}

function intent(subject: Subject): Claim {
  const captured = amount(subject, 'amount_received');
  return { captured, uncaptured: uncapturedRest(subject, captured) };
}

function charge(subject: Subject): Claim {
  const { get } = subject;
  if (get('paid') === 'false' || get('status') === 'pending' || get('status') === 'failed') return {};
  if (get('captured') === 'false') return { captured: 0n };
  const captured = amount(subject, 'amount_captured');
  const uncaptured = uncapturedRest(subject, captured);
  const refunded = (get('amount_refunded') ? amount(subject, 'amount_refunded') : 0n) - (uncaptured ?? 0n);
  return { captured, uncaptured, refunded: refunded > 0n ? refunded : undefined };
}

const session = (subject: Subject): Claim =>
  subject.get('payment_status') === 'paid' ? { price: amount(subject, 'amount_total') } : {};

function refund(subject: Subject): Claim {
  const status = subject.get('status');
  // No money has left while a refund waits for the customer.
  if (status === 'requires_action') return {};
  const taken = amount(subject, 'amount');
  const returned = status === 'failed' || status === 'canceled' ? taken : 0n;
  return { deduction: { kind: 'refund', id: readId(subject.get, 'id'), taken, returned } };
}

/** A dispute of a partly refunded payment can give back only a part. Its balance transactions say how much. */
function reinstated(subject: Subject, taken: Amount) {
  const listed = at(subject.object, 'balance_transactions');
  const credits = (Array.isArray(listed) ? listed : [])
    .map(fieldsOf)
    .filter(
      (get) => get('currency')?.toUpperCase() === subject.currency && /^[1-9]/.test(get('amount') ?? ''),
    )
    .reduce((sum, get) => sum + readMinorUnits(get, 'amount', subject.currency), 0n);
  return credits > 0n && credits < taken ? credits : taken;
}

const dispute =
  (isBack: boolean) =>
  (subject: Subject): Claim => {
    const taken = amount(subject, 'amount');
    return {
      deduction: {
        kind: 'dispute',
        id: readId(subject.get, 'id'),
        taken,
        returned: isBack ? reinstated(subject, taken) : 0n,
      },
    };
  };

export interface EventType {
  claim: (subject: Subject) => Claim;
  /** The fields that may name its payment, best first. */
  paymentFields: string[];
  /** Whether its metadata is the payment's. A refund's or a dispute's is its own. */
  namesAccount: boolean;
}

const ofIntent = { claim: intent, paymentFields: ['id'], namesAccount: true };
const ofCharge = { claim: charge, paymentFields: ['payment_intent', 'id'], namesAccount: true };
const ofSession = { claim: session, paymentFields: ['payment_intent'], namesAccount: true };
const ofRefund = { claim: refund, paymentFields: ['payment_intent', 'charge'], namesAccount: false };

export const EVENT_TYPES = new Map<string, EventType>([
  ['payment_intent.succeeded', ofIntent],
  ['charge.succeeded', ofCharge],
  ['charge.captured', ofCharge],
  ['charge.refunded', ofCharge],
  ['checkout.session.completed', ofSession],
  ['checkout.session.async_payment_succeeded', ofSession],
  ['refund.created', ofRefund],
  ['refund.updated', ofRefund],
  ['refund.failed', ofRefund],
  ['charge.refund.updated', ofRefund],
  ['charge.dispute.funds_withdrawn', { ...ofRefund, claim: dispute(false) }],
  ['charge.dispute.funds_reinstated', { ...ofRefund, claim: dispute(true) }],
]);
