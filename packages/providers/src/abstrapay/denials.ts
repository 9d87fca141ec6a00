import type { Denial } from '@holdfast/events';

export const DENIALS: Record<Denial, { error: number; description: string }> = {
  declined: { error: 1, description: 'declined' },
  insufficient_funds: { error: 2, description: 'insufficient balance' },
  withdrawals_paused: { error: 3, description: 'withdrawals are unavailable for now' },
  account_ineligible: { error: 4, description: 'user is not eligible' },
  daily_limit_reached: { error: 5, description: 'daily limit reached' },
  below_minimum: { error: 6, description: 'below the minimum' },
  above_maximum: { error: 7, description: 'above the maximum' },
  account_unverified: { error: 8, description: 'account needs verification' },
  account_suspended: { error: 9, description: 'withdrawals are suspended for this user' },
};
