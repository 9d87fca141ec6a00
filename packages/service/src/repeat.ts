import type { Log } from './log.ts';

export type Stop = () => Promise<void>;

/** Exponential, and spread over the upper half of each step so that replicas do not retry together. */
export const backoffMs = (failures: number, firstMs: number, maxMs: number): number =>
  Math.min(maxMs, firstMs * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);

export interface Repeating {
  /** Runs the task again without waiting out its interval. */
  wake: () => void;
  stop: Stop;
}

/** Runs a background task until stopped. A failure is logged and tried again with backoff. */
export function repeat(
  { name, everyMs, log }: { name: string; everyMs: number; log: Log },
  task: (stopping: AbortSignal) => Promise<void>,
): Repeating {
  const stopping = new AbortController();
  let failures = 0;
  let wakes = 0;
  let endPause: (() => void) | undefined;

  const pause = (ms: number) =>
    new Promise<void>((resolve) => {
      if (stopping.signal.aborted) return resolve();
      const timer = setTimeout(resolve, ms);
      endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });

  async function loop() {
    while (!stopping.signal.aborted) {
      const wakesBefore = wakes;
      try {
        await task(stopping.signal);
        failures = 0;
        if (wakes === wakesBefore) await pause(everyMs);
      } catch (err) {
        failures += 1;
        if (err !== stopping.signal.reason) log.warn({ err }, `${name} failed and will be tried again`);
        await pause(backoffMs(failures, 200, 2000));
      }
    }
  }
  const running = loop();

  return {
    wake() {
      wakes += 1;
      if (failures === 0) endPause?.();
    },
    async stop() {
      stopping.abort();
      endPause?.();
      await running;
    },
  };
}
