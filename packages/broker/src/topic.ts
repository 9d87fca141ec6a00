import type { Log } from '@holdfast/service';
import type { Kafka } from 'kafkajs';
import { openSession, type Session } from './session.ts';
import type { KafkaSettings } from './settings.ts';

/** `deliveries` goes from ingress to the ledger, `receipts` back, and `events` to the operator. */
export type TopicName = 'deliveries' | 'receipts' | 'events';

export interface Topic {
  name: string;
  openSession: () => Session;
  /** Creates the topic where it is missing, and gives its number of partitions. */
  ensure: (kafka: Kafka) => Promise<number>;
}

export function openTopic(topic: TopicName, settings: KafkaSettings, log: Log): Topic {
  const name = `${settings.KAFKA_TOPIC_PREFIX}.${topic}`;

  async function ensure(kafka: Kafka) {
    const admin = kafka.admin();
    try {
      await admin.connect();
      if (!(await admin.listTopics()).includes(name)) {
        const { brokers } = await admin.describeCluster();
        const replicationFactor = settings.KAFKA_REPLICATION ?? Math.min(3, brokers.length);
        const configEntries = [
          { name: 'min.insync.replicas', value: replicationFactor >= 3 ? '2' : '1' },
          // A batch that someone else wrote with a codec unknown to kafkajs would block its partition.
          { name: 'compression.type', value: 'uncompressed' },
        ];
        // One partition keeps receipts in order, which probes rely on.
        const numPartitions = topic === 'receipts' ? 1 : settings.KAFKA_PARTITIONS;
        await admin.createTopics({
          topics: [{ topic: name, numPartitions, replicationFactor, configEntries }],
          waitForLeaders: false,
        });
        return numPartitions;
      }
      const { topics } = await admin.fetchTopicMetadata({ topics: [name] });
      return topics.flatMap(({ partitions }) => partitions).length;
    } finally {
      await admin.disconnect();
    }
  }

  return { name, ensure, openSession: () => openSession(settings, log) };
}
