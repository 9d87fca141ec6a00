import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for a check to stop throwing. The limit is far above any healthy run: it only ends a broken one. */
export async function eventually(check, withinMs = 60_000) {
  const deadline = Date.now() + withinMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(25);
    }
  }
}
