import { readSettings, SetupError, urlSetting, type Environment } from '@holdfast/service';
import { NotASandbox, simulate, type ProviderApi, type Report } from '@holdfast/simulator';
import { z } from 'zod';
import { count, createProgress } from '../output/progress.ts';

const targetSettings = z.object({
  INGRESS_URL: urlSetting,
  LEDGER_URL: urlSetting,
  ABSTRAPAY_SECRET: z.string(),
  STANDARD_WEBHOOK_SECRET: z.string().optional(),
  STRIPE_WEBHOOK_SECRET: z.string().optional(),
  API_TOKEN: z.string(),
});

export interface Play {
  deliveries: number;
  accounts: number;
  seed: string;
  providerApi?: ProviderApi;
  signal: AbortSignal;
}

/** Runs the simulator against an instance, and tells how it went. */
export async function play(env: Environment, { deliveries, ...options }: Play): Promise<Report> {
  const target = readSettings(targetSettings, env);
  const progress = createProgress();
  console.error(`Simulating ${count(deliveries)} deliveries, with seed ${options.seed}.`);
  try {
    const report = await simulate({
      ...options,
      ingressUrls: [target.INGRESS_URL],
      ledgerUrls: [target.LEDGER_URL],
      secrets: {
        abstrapay: target.ABSTRAPAY_SECRET,
        standard: target.STANDARD_WEBHOOK_SECRET,
        stripe: target.STRIPE_WEBHOOK_SECRET,
      },
      token: target.API_TOKEN,
      concurrency: 32,
      isDone({ acknowledged }) {
        progress.show(`${count(acknowledged)} of ${count(deliveries)} acknowledged`);
        return acknowledged >= deliveries;
      },
    }).finally(progress.end);
    console.log(
      `${count(report.acknowledged)} deliveries acknowledged, ${count(report.redelivered)} of them sent twice.`,
    );
    console.log(
      report.faults.join('\n') || `All ${count(report.accounts)} balances match the simulator's own books.`,
    );
    return report;
  } catch (error) {
    throw error instanceof NotASandbox ? new SetupError(error.message) : error;
  }
}
