import { withdrawalIdOf, type Event } from '@holdfast/events';
import type { Review } from './model.ts';

const LACKS_SOMETHING = ['missing_amount', 'invalid_amount', 'missing_account', 'unusable_id'];

/** Whether a person can supply what its deposit, payout or payment lacks. */
export function isPostable({ reason }: Review, event: Event | null): boolean {
  if (!event) return false;
  if (event.kind === 'payment') return reason === 'missing_account';
  const kind = event.kind === 'unpostable' ? event.intent : event.kind;
  const movesMoney = kind === 'deposit' || (kind === 'completion' && withdrawalIdOf(event) !== undefined);
  return movesMoney && (LACKS_SOMETHING.includes(reason) || reason === 'conflicting_redelivery');
}

/** Whether a mended setting or receiver could change how it ends. */
export const isRetryable = ({ reason }: Review, event: Event | null): boolean =>
  reason === 'decision_undelivered' ||
  reason === 'wrong_mode' ||
  (event?.kind === 'unpostable' && event.approval !== 'inline' && reason !== 'conflicting_redelivery');
