import type { Stop } from '@holdfast/service';
import kafkajs from 'kafkajs';
import type { Topic } from './cluster.ts';

// kafkajs never splits a batch, and a broker refuses one over 1 MB. A character is at most three bytes.
const MAX_BATCH_CHARACTERS = 300_000;
const RECORD_OVERHEAD = 30;

export interface KafkaRecord {
  key?: string;
  value: string;
  partition?: number;
}

export interface Producer {
  /** Resolves once all in-sync replicas have the records. */
  send: (records: KafkaRecord[]) => Promise<void>;
  /** Connects, creating the topic if need be, and gives its number of partitions. */
  partitions: () => Promise<number>;
  stop: Stop;
}

function* bySize(records: KafkaRecord[]) {
  let batch: KafkaRecord[] = [];
  let size = 0;
  for (const record of records) {
    const recordSize = record.value.length + (record.key?.length ?? 0) + RECORD_OVERHEAD;
    if (size > 0 && size + recordSize > MAX_BATCH_CHARACTERS) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(record);
    size += recordSize;
  }
  if (size > 0) yield batch;
}

/** Connects on first use, and again after any failure, which also brings back a deleted topic. */
export function createProducer(topic: Topic): Producer {
  function open() {
    const client = topic.kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
    const ready = topic.ensure().then(async (partitions) => {
      await client.connect();
      return partitions;
    });
    const close = () => Promise.allSettled([ready]).then(() => client.disconnect().catch(() => undefined));
    return { client, ready, close };
  }
  let current: ReturnType<typeof open> | undefined;

  async function send(records: KafkaRecord[]) {
    const connection = (current ??= open());
    try {
      const partitions = await connection.ready;
      for (const messages of bySize(records)) {
        await connection.client.send({ topic: topic.name, messages, acks: -1, timeout: 3000 });
      }
      return partitions;
    } catch (error) {
      if (current === connection) current = undefined;
      void connection.close();
      throw error;
    }
  }

  return {
    send: async (records) => void (await send(records)),
    partitions: () => send([]),
    stop: async () => current?.close(),
  };
}
