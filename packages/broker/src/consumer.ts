import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs, repeat, sparingly, until, type Log, type Stop } from '@holdfast/service';
import type { EachBatchPayload } from 'kafkajs';
import type { Topic } from './cluster.ts';

export interface ConsumerOptions {
  topic: Topic;
  log: Log;
  /** Is tried until it succeeds, and may see a record more than once. Partitions are handled side by side. */
  handle: (values: Buffer[]) => Promise<void>;
}

/** Reads a topic from its beginning, shared among the replicas, and starts again after any crash. */
export function consume({ topic, log, handle }: ConsumerOptions): Stop {
  const warn = sparingly(log, `Records from ${topic.name} could not be handled and will be tried again`);

  async function handleAtLast(values: Buffer[], stopping: AbortSignal) {
    for (let failures = 1; ; failures += 1) {
      try {
        return await handle(values);
      } catch (error) {
        warn(error);
        await sleep(backoffMs(failures, 100, 1000), undefined, { signal: stopping });
      }
    }
  }

  async function runUntilCrash(stopping: AbortSignal) {
    const partitions = await topic.ensure();
    const consumer = topic.kafka.consumer({
      groupId: topic.name,
      allowAutoTopicCreation: false,
      // The least that brokers accept by default. It is how long a dead replica keeps its partitions.
      sessionTimeout: 6000,
      rebalanceTimeout: 6000,
      heartbeatInterval: 1000,
      maxWaitTimeInMs: 500,
      maxBytesPerPartition: 256 * 1024,
      maxBytes: 2 * 1024 * 1024,
      retry: { retries: 2, initialRetryTime: 100, restartOnFailure: () => Promise.resolve(false) },
    });
    const crash = new Promise<Error>((resolve) =>
      consumer.on('consumer.crash', ({ payload }) => resolve(payload.error)),
    );

    // Offsets are committed by the clock, not by the batch: a late commit only means a few duplicates.
    // A failure here is one that the consumer meets again by itself.
    let latest: EachBatchPayload | undefined;
    async function checkIn() {
      await latest?.commitOffsetsIfNecessary(latest.uncommittedOffsets());
      await latest?.heartbeat();
    }
    const checkInQuietly = () =>
      checkIn().catch((err: unknown) => log.debug({ err }, 'Offsets were not committed'));
    const timer = setInterval(() => void checkInQuietly(), 1000);

    try {
      await consumer.connect();
      await consumer.subscribe({ topic: topic.name, fromBeginning: true });
      await consumer.run({
        autoCommit: false,
        partitionsConsumedConcurrently: partitions,
        eachBatch: (payload) => {
          latest = payload;
          return handleAtLast(
            payload.batch.messages.map(({ value }) => value ?? Buffer.alloc(0)),
            stopping,
          );
        },
      });
      throw await until(stopping, crash);
    } finally {
      clearInterval(timer);
      if (stopping.aborted) await checkInQuietly();
      await consumer.disconnect();
    }
  }

  return repeat({ name: `Reading ${topic.name}`, everyMs: 0, log }, runUntilCrash).stop;
}
