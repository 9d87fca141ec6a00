import type { Stop } from './repeat.ts';

export type OnStop = (stop: Stop) => void;

/** Starts something made of parts. They stop in reverse order: later, or at once if the start fails. */
export async function assemble<Parts extends object>(
  start: (onStop: OnStop) => Parts | Promise<Parts>,
): Promise<Parts & { stop: Stop }> {
  const stops: Stop[] = [];
  async function stop() {
    try {
      await stops.pop()?.();
    } finally {
      if (stops.length > 0) await stop();
    }
  }
  try {
    return { ...(await start((part) => stops.push(part))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Aborts at the first request to end. Repeats are swallowed: npm forwards a Ctrl-C that already arrived. */
export function shutdownSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => controller.abort());
  return controller.signal;
}

export const whenAborted = (signal: AbortSignal): Promise<void> =>
  new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener('abort', () => resolve(), { once: true });
  });

/** Stops waiting when the signal aborts. The work itself goes on. */
export function until<Result>(signal: AbortSignal, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal.reason as Error);
    if (signal.aborted) giveUp();
    else signal.addEventListener('abort', giveUp, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}
