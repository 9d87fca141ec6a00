import { GATE_DEADLINE_MS, type LedgerPort } from '@holdfast/events';
import { createBatcher } from '@holdfast/service';
import type { PendingList } from '../inbox/pending.ts';
import { ANY_ACCOUNT } from '../inbox/store-deliveries.ts';

/** Resolves once the ledger has each acknowledged event that could affect the account, even with Kafka down. */
export type CatchUp = (account: string) => Promise<void>;

export function createCatchUp(ledger: LedgerPort, pending: PendingList): CatchUp {
  const batcher = createBatcher<string, void>({
    async run(accounts) {
      for await (const events of pending.pages({ accounts: [ANY_ACCOUNT, ...accounts] })) {
        await pending.confirm(await ledger.apply({ events, urgent: true }));
      }
      return [];
    },
    maxBatch: 200,
    maxQueued: 5000,
    maxWaitMs: GATE_DEADLINE_MS,
  });
  return (account) => batcher.submit(account);
}
