// Withdrawals that the operator's backend creates at the provider itself.
import type { Amount } from '@holdfast/events';
import type { Books } from '../books/books.ts';
import { isKnown, isOpen, type AccountRef, type Cause, type Hold } from '../books/model.ts';
import { enterState, freeReserve, mergeHolds, releaseHold } from './hold.ts';
import { findDenial } from './policy.ts';
import { refuse } from './refuse.ts';
import { clearReviews } from './review.ts';
import { referenceKey, requireOpen, reserve } from './spending.ts';
import { applyWaitingCompletion, flagOverpayment } from './withdrawal-closing.ts';

export function reserveWithdrawal(
  books: Books,
  terms: AccountRef & { amount: Amount; reference: string; provider: string },
  cause: Cause,
): Hold {
  const denial = books.fact(referenceKey('withdrawal', terms.reference))
    ? undefined
    : findDenial(books, terms);
  if (denial) refuse(denial, `The withdrawal is denied: ${denial.replaceAll('_', ' ')}.`);
  return reserve(books, { ...terms, kind: 'withdrawal' }, cause);
}

/** For a payout that could not be created. Once the provider has it, only the provider or a person ends it. */
export function cancelReserve(books: Books, hold: Hold, cause: Cause): void {
  requireOpen(hold);
  if (hold.origin !== 'api' || hold.providerId !== null)
    refuse('at_provider', 'The provider has this withdrawal and may pay it.');
  releaseHold(books, hold, cause);
}

/** Gives a hold the provider's id, and with it whatever the provider has already said under that id. */
export function attach(books: Books, hold: Hold, providerId: string, cause: Cause): void {
  if (hold.providerId === providerId) return;
  if (hold.providerId !== null) refuse('already_attached', 'This withdrawal has another id at the provider.');
  if (!isKnown(hold) || !hold.provider || !['held', 'released'].includes(hold.state)) {
    refuse('not_held', `This withdrawal is ${hold.state}.`);
  }
  const early = books.withdrawal(hold.provider, providerId);
  if (!early) return void books.changeHold(hold, { providerId });

  if (early.origin === 'api') refuse('provider_id_taken', 'Another withdrawal has this id at the provider.');
  if ((early.account ?? hold.account) !== hold.account || early.currency !== hold.currency) {
    refuse('account_mismatch', 'The provider has used this id for another account.');
  }
  const heard = { ...early };
  const wasOpen = isOpen(hold);
  mergeHolds(books, hold, early);
  if (heard.state !== 'unknown') {
    // The provider's events have done their part under the early row, so this reserve would count twice.
    freeReserve(books, hold, cause);
    const { state, paid, denial } = heard;
    enterState(
      books,
      hold,
      { state, paid, denial, amount: isOpen(heard) ? heard.amount : hold.amount },
      cause,
    );
    if (wasOpen && paid !== null) {
      clearReviews(books, hold, ['settled_without_hold'], cause);
      flagOverpayment(books, hold, paid, cause);
    }
  }
  applyWaitingCompletion(books, hold);
}
