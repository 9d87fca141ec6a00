import { z } from 'zod';
import { amountSchema } from './amount.ts';

/**
 * What one event says about a payment that a provider reports in pieces. Each figure is a total that only grows,
 * so claims add up to the same whatever their order and however often each comes.
 */
export const claimSchema = z.object({
  /** What has been captured so far. */
  captured: amountSchema.optional(),
  /** What was paid by a checkout's account. It counts only while nothing says what was captured. */
  price: amountSchema.optional(),
  /** All refunds so far, for those that no deduction names. */
  refunded: amountSchema.optional(),
  /** A part that was never captured, and that the provider may report as a refund. */
  uncaptured: amountSchema.optional(),
  deduction: z
    .object({
      kind: z.enum(['refund', 'dispute']),
      id: z.string(),
      taken: amountSchema,
      returned: amountSchema,
    })
    .optional(),
});

export type Claim = z.output<typeof claimSchema>;
