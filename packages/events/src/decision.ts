import { z } from 'zod';

export const denialSchema = z.enum([
  'declined',
  'insufficient_funds',
  'withdrawals_paused',
  'account_ineligible',
  'daily_limit_reached',
  'below_minimum',
  'above_maximum',
  'account_unverified',
  'account_suspended',
]);

export type Denial = z.output<typeof denialSchema>;

/** The answer to a withdrawal request. */
export const decisionSchema = z.discriminatedUnion('approved', [
  z.object({ approved: z.literal(true), holdId: z.string() }),
  z.object({ approved: z.literal(false), denial: denialSchema }),
]);

export type Decision = z.output<typeof decisionSchema>;

/** How long after its arrival an inline request may be decided. Providers give up at 10 s. */
export const GATE_DEADLINE_MS = 8000;
