import { randomUUID } from 'node:crypto';
import { assemble, shutdownSignal, whenAborted, type Environment } from '@holdfast/service';
import { leaveWorkForAPerson, startProviderApi, trickle } from '@holdfast/simulator';
import { dataFolder, localUrls } from '../instance/data-folder.ts';
import { startSandbox } from '../instance/sandbox.ts';
import { play } from './play.ts';

/** Gives whether the books matched. */
export async function runDemo({ stay }: { stay: boolean }): Promise<boolean> {
  const signal = shutdownSignal();
  const { faults, stop } = await assemble(async (onStop) => {
    const { INGRESS_PORT, LEDGER_PORT } = process.env;
    const ABSTRAPAY_SECRET = randomUUID();
    const providerApi = await startProviderApi({ secret: ABSTRAPAY_SECRET, flakiness: 0 });
    onStop(providerApi.stop);
    const external = {
      ABSTRAPAY_SECRET,
      ABSTRAPAY_APPROVAL: 'external',
      ABSTRAPAY_API_URL: providerApi.url,
      WITHDRAW_APPROVAL_ABOVE: '1000',
    };
    const sandbox = await startSandbox({ INGRESS_PORT, LEDGER_PORT, ...external });
    onStop(sandbox.stop);
    const env: Environment = { ...sandbox.env, ...localUrls(sandbox.env) };
    const report = await play(env, { deliveries: 3000, accounts: 200, seed: 'demo', providerApi, signal });
    if (stay) {
      const { INGRESS_URL, LEDGER_URL } = localUrls(env);
      await leaveWorkForAPerson(INGRESS_URL, ABSTRAPAY_SECRET, signal);
      console.log(
        `\nConsole  ${LEDGER_URL}/#token=${env.API_TOKEN ?? ''}\nCLI      export HOLDFAST_DATA=${dataFolder(env)}\nCtrl-C throws it all away.`,
      );
      await trickle(INGRESS_URL, ABSTRAPAY_SECRET, signal);
      await whenAborted(signal);
    }
    return report;
  });
  await stop();
  return faults.length === 0;
}
