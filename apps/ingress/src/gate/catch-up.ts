import { GATE_DEADLINE_MS, type LedgerPort } from '@holdfast/events';
import { createBatcher } from '@holdfast/service';
import type { PendingList } from '../inbox/pending.ts';
import { affectedAccount, ANY_ACCOUNT } from '../inbox/store-deliveries.ts';

/** Resolves once the ledger has each acknowledged event that could affect the account, even with Kafka down. */
export type CatchUp = (account: string) => Promise<void>;

export function createCatchUp(ledger: LedgerPort, pending: PendingList): CatchUp {
  const batcher = createBatcher<string, boolean>({
    async run(accounts) {
      const behind = new Set<string | undefined>();
      for await (const events of pending.pages({ accounts: [ANY_ACCOUNT, ...accounts] })) {
        const receipts = new Set(await ledger.apply({ events, urgent: true }));
        await pending.confirm([...receipts]);
        for (const event of events) if (!receipts.has(event.deliveryId)) behind.add(affectedAccount(event));
      }
      return accounts.map((account) => !behind.has(account) && !behind.has(ANY_ACCOUNT));
    },
    maxBatch: 200,
    maxQueued: 5000,
    maxWaitMs: GATE_DEADLINE_MS,
  });
  return async (account) => {
    if (!(await batcher.submit(account)))
      throw new Error('The ledger has left an earlier event of the account pending');
  };
}
