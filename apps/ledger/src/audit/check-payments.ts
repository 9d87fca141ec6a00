import { isDeepStrictEqual } from 'node:util';
import { sql, type Query } from '@holdfast/db';
import type { EventOf } from '@holdfast/events';
import type { AccountRef, Payment } from '../books/model.ts';
import { totalsOf } from '../rules/payment-totals.ts';
import { claimsOf, paymentKey } from '../rules/payment.ts';
import type { Auditor } from './auditor.ts';

const withoutAbsent = (claim: object) =>
  Object.fromEntries(Object.entries(claim).filter(([, figure]) => figure !== undefined));

type Checked = Payment & { posted: bigint; isImported: boolean; hasTwoAccounts: boolean };

function findMismatch(payment: Checked | undefined, event: EventOf<'payment'>, entries: AccountRef[]) {
  const claims = payment ? claimsOf(payment) : [];
  const { by, ...kept } = claims.find((claim) => claim.by === event.deliveryId) ?? {};
  if (!payment || !by)
    return entries.length > 0 ? 'moved money, and the payment does not know it' : undefined;
  if (!isDeepStrictEqual(kept, withoutAbsent(event.claim))) return 'says otherwise than the ledger has kept';

  const named = payment.hasTwoAccounts ? payment.account : (event.account ?? payment.account);
  if ([payment, ...entries].some(({ account, currency }) => account !== named || currency !== event.currency))
    return 'is for another account or currency';

  const { deposit, refund, dispute } = totalsOf(payment.account === null || payment.isImported ? [] : claims);
  const isLast = claims.at(-1)?.by === by;
  return isLast && payment.posted !== deposit + refund + dispute
    ? 'ends events that do not add up to the entries'
    : undefined;
}

/**
 * A payment's entries follow from all its events together. So each event's claim must be as its bytes say, and
 * at the last of them, the claims must add up to the entries.
 */
export async function checkPayments(
  query: Query,
  events: EventOf<'payment'>[],
  posted: Map<string, AccountRef[]>,
  { found }: Auditor,
): Promise<void> {
  if (events.length === 0) return;
  const rows = await query<Checked>(sql`
    SELECT payments.*, EXISTS (SELECT FROM ledger.facts WHERE key = payments.key) AS "isImported",
      EXISTS (SELECT FROM ledger.reviews WHERE "paymentId" = payments.id AND reason = 'account_mismatch') AS "hasTwoAccounts", (
      SELECT coalesce(sum(CASE WHEN credit = 'available' THEN amount ELSE -amount END), 0) FROM ledger.entries
      WHERE "causeId" = ANY (
        ARRAY(SELECT (claim ->> 'by')::uuid FROM json_array_elements(claims::json) AS claim)
        || ARRAY(SELECT "resolvedBy" FROM ledger.reviews WHERE "paymentId" = payments.id AND status = 'posted'))
    ) AS posted
    FROM ledger.payments WHERE key = ANY (${events.map(paymentKey)}::uuid[])`);
  const payments = new Map(rows.map((row) => [row.key, row]));

  for (const event of events) {
    const mismatch = findMismatch(payments.get(paymentKey(event)), event, posted.get(event.deliveryId) ?? []);
    if (mismatch)
      found(
        'amount_matches_bytes',
        `Delivery ${event.deliveryId} of payment ${JSON.stringify(event.paymentId)} ${mismatch}`,
      );
  }
}
