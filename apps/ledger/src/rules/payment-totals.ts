import type { Amount, Claim } from '@holdfast/events';

/** What a payment has added to its account, by kind of entry. Refunds and disputes are below zero. */
export type Totals = Record<'deposit' | 'refund' | 'dispute', Amount>;

const larger = (a: Amount, b: Amount) => (a > b ? a : b);
const sum = (amounts: Amount[]) => amounts.reduce((a, b) => a + b, 0n);

function largest(claims: Claim[], figure: Exclude<keyof Claim, 'deduction'>) {
  const figures = claims.flatMap((claim) => claim[figure] ?? []);
  return figures.length > 0 ? figures.reduce(larger) : undefined;
}

function deductions(claims: Claim[], kind: 'refund' | 'dispute') {
  const byId = new Map<string, { taken: Amount; returned: Amount }>();
  for (const { deduction } of claims) {
    if (deduction?.kind !== kind) continue;
    const { taken, returned } = byId.get(deduction.id) ?? deduction;
    byId.set(deduction.id, {
      taken: larger(taken, deduction.taken),
      returned: larger(returned, deduction.returned),
    });
  }
  return [...byId].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, figures]) => figures);
}

/** Depends on the set of claims alone. Nothing is taken back before the payment itself has come. */
export function totalsOf(claims: Claim[]): Totals {
  const deposit = largest(claims, 'captured') ?? largest(claims, 'price') ?? 0n;
  if (deposit === 0n) return { deposit, refund: 0n, dispute: 0n };

  const refunds = deductions(claims, 'refund');
  const uncaptured = largest(claims, 'uncaptured');
  const notARefund = refunds.find(({ taken }) => taken === uncaptured);
  const named = refunds.filter((refund) => refund !== notARefund);
  const unnamed = larger(0n, (largest(claims, 'refunded') ?? 0n) - sum(named.map(({ taken }) => taken)));
  const net = (list: typeof named) => sum(list.map(({ taken, returned }) => returned - taken));
  return { deposit, refund: net(named) - unnamed, dispute: net(deductions(claims, 'dispute')) };
}
