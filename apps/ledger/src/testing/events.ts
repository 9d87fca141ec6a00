import { dedupKey, digestOf, formatAmount, newId, parseAmount, toJson } from '@holdfast/events';
import { Books } from '../books/books.ts';

export const usd = parseAmount;

export const POLICY = {
  min: new Map(),
  max: new Map(),
  daily: new Map(),
  approvalAbove: new Map(),
  defaultStatus: 'active',
  sinks: [],
  modes: new Map([['test', 'live']]),
};

function event(kind, id, { amount, ...fields }) {
  const content = { kind, provider: 'test', currency: 'USD', amount: amount && usd(amount), ...fields };
  return {
    ...content,
    key: dedupKey('test', kind, id),
    digest: digestOf(toJson(content)),
    deliveryId: newId(),
    receivedAtMs: Date.now(),
  };
}

export const deposit = (account, amount, depositId = newId()) =>
  event('deposit', depositId, { depositId, account, amount });

export const idlessRequest = (account, amount) =>
  event('request', newId(), { account, amount, approval: 'inline' });

/** The events of one withdrawal. Closing ones name no account or amount unless given one. */
export function withdrawal(account, amount, withdrawalId = newId()) {
  return {
    id: withdrawalId,
    request: (more) =>
      event('request', withdrawalId, { withdrawalId, account, amount, approval: 'inline', ...more }),
    completion: (more) => event('completion', withdrawalId, { withdrawalId, ...more }),
    failure: (retryable, more) => event('failure', newId(), { withdrawalId, retryable, ...more }),
    cancellation: (more) => event('cancellation', newId(), { withdrawalId, ...more }),
  };
}

export const redelivered = (original) => ({ ...original, deliveryId: newId() });

/** Books with nothing in them but the zero balances of some accounts. */
export function emptyBooks(accounts, policy = {}) {
  const zero = { currency: 'USD', available: 0n, held: 0n, version: 0, updatedAt: new Date(0) };
  const balances = accounts.map((account, id) => ({ id, account, ...zero }));
  const nothing = {
    facts: [],
    holds: [],
    payments: [],
    reviews: [],
    messages: [],
    calls: [],
    statuses: [],
    withdrawn: [],
    pauses: [],
  };
  return new Books({ balances, ...nothing }, { ...POLICY, ...policy }, new Date());
}

/** Such as `60.00/40.00`, for available and held. */
export function standing(books, account) {
  const { available, held } = books.balance({ account, currency: 'USD' });
  return `${formatAmount(available)}/${formatAmount(held)}`;
}

export const openReasons = (books) => books.openReviews(() => true).map(({ reason }) => reason);
