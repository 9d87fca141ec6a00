// Everything about AbstraPay that its manual does not confirm. docs/abstrapay.md lists the same for operators.
import { z } from 'zod';

const jsonTemplate = (fallback: object) =>
  z
    .string()
    .transform((text, context): unknown => {
      try {
        return JSON.parse(text);
      } catch {
        context.addIssue('must be JSON');
        return z.NEVER;
      }
    })
    .default(fallback);

export const assumedSettings = {
  ABSTRAPAY_AMOUNT_FIELD: z
    .string()
    .regex(/^\w+$/, 'must be the name of a form field')
    .default('amountInUsd'),
  ABSTRAPAY_APPROVE_BODY: jsonTemplate({ decision: 'approve' }),
  ABSTRAPAY_DENY_BODY: jsonTemplate({ decision: 'deny', error: '$error', description: '$description' }),
};

/** Completions, failures and cancellations name their withdrawal in the same field as requests. */
export const WITHDRAWAL_ID_FIELD = 'withdrawRequestId';

export const BAD_SIGNATURE = { status: 401, json: '{"error":1,"description":"bad signature"}' };
