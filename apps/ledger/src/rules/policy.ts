import type { Amount, Denial } from '@holdfast/events';
import type { Books } from '../books/books.ts';
import type { AccountRef } from '../books/model.ts';

/** Why this account may not withdraw at all right now, if it may not. */
export function findBar(books: Books, account: string): Denial | undefined {
  if (books.withdrawalsPaused) return 'withdrawals_paused';
  const status = books.status(account);
  return status === 'active' ? undefined : `account_${status}`;
}

/** Why a new withdrawal must be denied, if it must. The first cause that applies is the one given. */
export function findDenial(books: Books, request: AccountRef & { amount: Amount }): Denial | undefined {
  const { account, currency, amount } = request;
  const [min, max, daily] = [books.policy.min, books.policy.max, books.policy.daily].map((limit) =>
    limit.get(currency),
  );
  const bar = findBar(books, account);
  if (bar) return bar;
  if (min !== undefined && amount < min) return 'below_minimum';
  if (max !== undefined && amount > max) return 'above_maximum';
  if (amount > books.balance(request).available) return 'insufficient_funds';
  if (daily !== undefined && books.withdrawnToday(request) + amount > daily) return 'daily_limit_reached';
  return undefined;
}

export function needsApproval(
  books: Books,
  { currency, amount }: { currency: string; amount: Amount },
): boolean {
  const threshold = books.policy.approvalAbove.get(currency);
  return threshold !== undefined && amount > threshold;
}
