import {
  dedupKey,
  digestOf,
  excerpt,
  isUsableId,
  parseAmount,
  type EventOf,
  type Meaning,
} from '@holdfast/events';
import type { Approval, Reading } from '../provider.ts';
import { ambiguityCheck } from './ambiguity.ts';
import { WITHDRAWAL_ID_FIELD } from './assumptions.ts';
import type { Form } from './form.ts';

const currency = 'USD';

const EVENT_TYPES = [
  ['DEPOSIT', { kind: 'deposit', keyField: 'idempotencyKey' }],
  ['WITHDRAW_REQUEST', { kind: 'request', keyField: WITHDRAWAL_ID_FIELD }],
  ['WITHDRAW_COMPLETE', { kind: 'completion', keyField: WITHDRAWAL_ID_FIELD }],
  ['WITHDRAW_FAILED', { kind: 'failure', keyField: 'eventId' }],
  ['WITHDRAW_CANCELLED', { kind: 'cancellation', keyField: 'eventId' }],
] as const;
const eventTypes = new Map<string, EventType>(EVENT_TYPES);
type EventType = (typeof EVENT_TYPES)[number][1];

/** Why a delivery cannot be posted. */
class Unpostable extends Error {
  readonly reason: EventOf<'unpostable'>['reason'];

  constructor(reason: Unpostable['reason'], detail: string) {
    super(detail);
    this.reason = reason;
  }
}

/** Each reader gives a sound value, or throws the reason why there is none. */
function fieldsOf({ signed }: Form) {
  function id(name: string) {
    const text = signed.get(name);
    if (text !== undefined && isUsableId(text)) return text;
    if (text !== undefined)
      throw new Unpostable('unusable_id', `${name} is over 255 bytes long or holds NUL.`);
    throw new Unpostable(
      name === 'externalUserId' ? 'missing_account' : 'unusable_id',
      `${name} is missing.`,
    );
  }

  function amount(name: string, least: bigint) {
    const text = signed.get(name);
    if (text === undefined) throw new Unpostable('missing_amount', `${name} is missing.`);
    const value = parseAmount(text);
    if (value !== undefined && value >= least) return value;
    throw new Unpostable('invalid_amount', `${name} is ${JSON.stringify(excerpt(text, 60))}.`);
  }

  return {
    id,
    amount,
    idIfGiven: (name: string) => (signed.has(name) ? id(name) : undefined),
    amountIfGiven: (name: string) => (signed.has(name) ? amount(name, 1n) : undefined),
  };
}

function usableId({ signed }: Form, name: string) {
  const text = signed.get(name);
  return text !== undefined && isUsableId(text) ? text : undefined;
}

/** For an amount that only informs: a bad one must not keep its event from being posted. */
function usableAmount({ signed }: Form, name: string) {
  const value = parseAmount(signed.get(name) ?? '');
  return value !== undefined && value > 0n ? value : undefined;
}

function timeOf(text = '') {
  const epochMs = /^[12]\d{3}-\d\d-\d\dT.+(Z|[+-]\d\d:?\d\d)$/.test(text) ? Date.parse(text) : NaN;
  return Number.isNaN(epochMs) ? undefined : epochMs;
}

type Identity = Pick<Meaning, 'key' | 'digest' | 'approval'>;

function readEvent(
  form: Form,
  { kind, keyField }: EventType,
  identity: Identity,
  amountField: string,
): Meaning {
  const fields = fieldsOf(form);
  if (kind === 'deposit') {
    return {
      kind,
      depositId: fields.id(keyField),
      account: fields.id('externalUserId'),
      currency,
      amount: fields.amount('amountInDollar', 0n),
      fee: usableAmount(form, 'feeInDollar'),
      occurredAtMs: timeOf(form.signed.get('confirmedAt')),
      ...identity,
    };
  }
  if (kind === 'request') {
    const address = form.signed.get('address');
    return {
      kind,
      // An external decision is addressed to the id, so there it cannot be missing.
      withdrawalId: identity.approval === 'inline' ? fields.idIfGiven(keyField) : fields.id(keyField),
      account: fields.id('externalUserId'),
      currency,
      amount: fields.amount(amountField, 1n),
      address: address && excerpt(address, 500),
      ...identity,
    };
  }
  fields.id(keyField);
  const closing = {
    withdrawalId: fields.id(WITHDRAWAL_ID_FIELD),
    account: fields.idIfGiven('externalUserId'),
    currency,
    ...identity,
  };
  if (kind === 'completion') return { kind, ...closing, amount: fields.amountIfGiven(amountField) };
  const amount = usableAmount(form, amountField);
  if (kind === 'cancellation') return { kind, ...closing, amount };
  const said = form.signed.get('retryable');
  return {
    kind,
    ...closing,
    amount,
    retryable: said === 'true' || said === 'false' ? said === 'true' : undefined,
  };
}

export function formReader(amountField: string): (form: Form, mode: Approval) => Reading {
  const findAmbiguity = ambiguityCheck(amountField);

  return (form, mode) => {
    const name = form.signed.get('event') ?? '';
    const type = excerpt(name, 100);
    const digest = digestOf(form.signedText);
    // However garbled, a request must never get a plain acknowledgement in inline mode: that would approve it.
    const isRequest = form.pairs.some(
      ([field, value]) => field === 'event' && /^WITHDRAW_REQUEST(&|$)/.test(value),
    );
    const approval = isRequest ? mode : undefined;
    const account = () => usableId(form, 'externalUserId');

    const eventType = eventTypes.get(name);
    const isForeign =
      !eventType && /^[^&=]+$/.test(name) && form.pairs.filter(([field]) => field === 'event').length === 1;
    const detail = isForeign ? undefined : findAmbiguity(form);
    if (detail) {
      const key = dedupKey('abstrapay', 'ambiguous', digest);
      const reason = 'ambiguous_fields';
      return {
        type,
        meaning: { kind: 'unpostable', reason, detail, account: account(), currency, key, digest, approval },
      };
    }

    if (!eventType) return { type };
    const id = form.signed.get(eventType.keyField);
    const key = id ? dedupKey('abstrapay', eventType.kind, id) : dedupKey('abstrapay', 'keyless', digest);
    try {
      return { type, meaning: readEvent(form, eventType, { key, digest, approval }, amountField) };
    } catch (error) {
      if (!(error instanceof Unpostable)) throw error;
      const meaning: Meaning = {
        kind: 'unpostable',
        reason: error.reason,
        detail: error.message,
        intent: eventType.kind,
        ...(eventType.kind === 'deposit'
          ? { depositId: usableId(form, eventType.keyField) }
          : { withdrawalId: usableId(form, WITHDRAWAL_ID_FIELD) }),
        account: account(),
        currency,
        key,
        digest,
        approval,
      };
      return { type, meaning };
    }
  };
}
