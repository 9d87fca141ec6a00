import { newId, toJson } from '@holdfast/events';
import type { Books } from '../books/books.ts';
import { balanceView } from '../books/views.ts';

interface Subject {
  account: string | null;
  currency: string | null;
}

/** Puts a ledger event in the outbox for each sink, with the account's balance and version as they are now. */
export function announce(
  books: Books,
  type: string,
  { account, currency }: Subject,
  details: () => object,
): void {
  if (books.policy.sinks.length === 0) return;
  const ref = account !== null && currency !== null ? { account, currency } : undefined;
  const balance = ref
    ? balanceView(ref, books.balance(ref))
    : { account, currency, available: null, held: null, version: null };
  const payload = toJson({
    id: newId(),
    type,
    timestamp: books.now,
    data: Object.assign(balance, details()),
  });
  for (const sink of books.policy.sinks) books.queue({ sink, account, payload });
}
