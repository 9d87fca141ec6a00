import { randomUUID } from 'node:crypto';
import { assemble, shutdownSignal } from '@holdfast/service';
import { startProviderApi } from '@holdfast/simulator';
import { clientEnvironment, localUrls } from '../instance/data-folder.ts';
import { startSandbox } from '../instance/sandbox.ts';
import { play } from './play.ts';

export interface SimulateOptions {
  deliveries: number;
  accounts: number;
  seed: string;
  throwaway?: true;
  external?: true;
  providerPort: number;
}

/** Gives whether the books matched. */
export async function runSimulation({
  throwaway,
  external,
  providerPort,
  ...options
}: SimulateOptions): Promise<boolean> {
  const signal = shutdownSignal();
  const { faults, stop } = await assemble(async (onStop) => {
    let env = throwaway ? { ABSTRAPAY_SECRET: randomUUID() } : clientEnvironment(process.env);
    const providerApi =
      external &&
      (await startProviderApi({ secret: env.ABSTRAPAY_SECRET ?? '', port: throwaway ? 0 : providerPort }));
    if (providerApi) onStop(providerApi.stop);
    if (throwaway) {
      const mode = providerApi && {
        ABSTRAPAY_APPROVAL: 'external',
        ABSTRAPAY_API_URL: providerApi.url,
        OUTBOX_FIRST_RETRY_MS: '20',
      };
      const sandbox = await startSandbox({ ...env, ...mode });
      onStop(sandbox.stop);
      env = { ...sandbox.env, ...localUrls(sandbox.env) };
    }
    return play(env, { ...options, providerApi, signal });
  });
  await stop();
  return faults.length === 0;
}
