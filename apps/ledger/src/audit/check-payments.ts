import { isDeepStrictEqual } from 'node:util';
import { sql, type Query } from '@holdfast/db';
import type { EventOf } from '@holdfast/events';
import type { Payment } from '../books/model.ts';
import { totalsOf } from '../rules/payment-totals.ts';
import { claimsOf, paymentKey } from '../rules/payment.ts';
import type { Auditor } from './auditor.ts';

const withoutAbsent = (claim: object) =>
  Object.fromEntries(Object.entries(claim).filter(([, figure]) => figure !== undefined));

/**
 * A payment's entries follow from all its events together. So each event's claim must be as its bytes say, and
 * once for each payment, the claims must add up to its entries.
 */
export async function checkPayments(
  query: Query,
  events: EventOf<'payment'>[],
  { found }: Auditor,
): Promise<void> {
  if (events.length === 0) return;
  const rows = await query<Payment & { posted: bigint; byHand: boolean }>(sql`
    SELECT payments.*, EXISTS (SELECT FROM ledger.facts WHERE key = payments.key) AS "byHand", (
      SELECT coalesce(sum(CASE WHEN credit = 'available' THEN amount ELSE -amount END), 0) FROM ledger.entries
      WHERE "causeId" = ANY (
        ARRAY(SELECT (claim ->> 'by')::uuid FROM json_array_elements(claims::json) AS claim)
        || ARRAY(SELECT "resolvedBy" FROM ledger.reviews WHERE "paymentId" = payments.id AND status = 'posted'))
    ) AS posted
    FROM ledger.payments WHERE key = ANY (${events.map(paymentKey)}::uuid[])`);
  const payments = new Map(rows.map((row) => [row.key, row]));

  for (const event of events) {
    const payment = payments.get(paymentKey(event));
    const claims = payment ? claimsOf(payment) : [];
    const { by, ...kept } = claims.find((claim) => claim.by === event.deliveryId) ?? {};
    if (!payment || !by) continue;
    const mismatch = (what: string) =>
      found('amount_matches_bytes', `Payment ${JSON.stringify(event.paymentId)}: ${what}`);
    if (!isDeepStrictEqual(kept, withoutAbsent(event.claim))) mismatch(`delivery ${by} says otherwise`);
    if (claims[0]?.by !== by) continue;
    const { deposit, refund, dispute } = totalsOf(payment.account === null ? [] : claims);
    if (payment.posted !== (payment.byHand ? 0n : deposit) + refund + dispute)
      mismatch('its entries are not what its events add up to');
  }
}
