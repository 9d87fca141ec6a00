import { assemble, shutdownSignal, whenAborted } from '@holdfast/service';
import { dataFolder, localUrls } from '../instance/data-folder.ts';
import { startSandbox } from '../instance/sandbox.ts';
import { play } from './play.ts';

/** Gives whether the books matched. */
export async function runDemo({ stay }: { stay: boolean }): Promise<boolean> {
  const signal = shutdownSignal();
  const { faults, stop } = await assemble(async (onStop) => {
    const { INGRESS_PORT, LEDGER_PORT } = process.env;
    const { env, stop } = await startSandbox({ INGRESS_PORT, LEDGER_PORT });
    onStop(stop);
    const urls = localUrls(env);
    const report = await play({ ...env, ...urls }, { deliveries: 3000, accounts: 200, seed: 'demo', signal });
    if (stay) {
      console.log(
        `\nLook around, then press Ctrl-C to throw it all away:\n  export HOLDFAST_DATA=${dataFolder(env)}`,
      );
      await whenAborted(signal);
    }
    return report;
  });
  await stop();
  return faults.length === 0;
}
