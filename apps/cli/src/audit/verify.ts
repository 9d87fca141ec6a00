import { databaseSettings, openDatabase } from '@holdfast/db';
import { auditInbox } from '@holdfast/ingress';
import { auditLedger } from '@holdfast/ledger';
import { loadWebhooks } from '@holdfast/providers';
import { readSettings, SetupError, type Environment } from '@holdfast/service';
import { z } from 'zod';
import { count, createProgress } from '../output/progress.ts';

const MAX_LISTED = 1000;

const url = databaseSettings.shape.DATABASE_URL.optional();
export const auditSettings = z.object({
  DATABASE_URL: url,
  INGRESS_DATABASE_URL: url,
  LEDGER_DATABASE_URL: url,
});

export interface Verification {
  entries: number;
  deliveries: number;
  problems: number;
  /** The first problems. */
  findings: { check: string; detail: string }[];
}

function open(databaseUrl: string | undefined) {
  if (databaseUrl) return openDatabase(databaseUrl, { timeoutMs: 3_600_000 });
  throw new SetupError('No instance is running in HOLDFAST_DATA. Start one, or set DATABASE_URL.');
}

export async function verify(env: Environment, { booksOnly }: { booksOnly?: true }): Promise<Verification> {
  const {
    DATABASE_URL,
    INGRESS_DATABASE_URL = DATABASE_URL,
    LEDGER_DATABASE_URL = DATABASE_URL,
  } = readSettings(auditSettings, env);
  const providers = loadWebhooks(env);
  const [inboxDatabase, ledgerDatabase] = [open(INGRESS_DATABASE_URL), open(LEDGER_DATABASE_URL)];
  const result: Verification = { entries: 0, deliveries: 0, problems: 0, findings: [] };
  const progress = createProgress();

  try {
    await auditInbox(inboxDatabase, providers, (inbox) =>
      auditLedger(ledgerDatabase, booksOnly ? undefined : inbox, {
        found(check, detail) {
          if ((result.problems += 1) <= MAX_LISTED) result.findings.push({ check, detail });
        },
        checked(what, more) {
          result[what] += more;
          progress.show(
            `${count(result.entries)} entries and ${count(result.deliveries)} deliveries checked`,
          );
        },
      }),
    );
    return result;
  } finally {
    progress.end();
    await Promise.all([inboxDatabase.close(), ledgerDatabase.close()]);
  }
}
