import type { Log } from '@holdfast/service';
import kafkajs, { type Kafka, type SASLOptions } from 'kafkajs';
import './quiet-idle-timer.ts';
import type { KafkaSettings } from './settings.ts';

/** `deliveries` goes from ingress to the ledger, `receipts` back, and `events` to the operator. */
export type TopicName = 'deliveries' | 'receipts' | 'events';

export interface Topic {
  name: string;
  kafka: Kafka;
  /** Creates the topic where it is missing, and gives its number of partitions. */
  ensure: () => Promise<number>;
}

function connect(settings: KafkaSettings, log: Log): Kafka {
  const {
    KAFKA_SASL_MECHANISM: mechanism,
    KAFKA_SASL_USERNAME: username,
    KAFKA_SASL_PASSWORD: password,
  } = settings;
  return new kafkajs.Kafka({
    clientId: settings.KAFKA_TOPIC_PREFIX,
    brokers: settings.KAFKA_BROKERS,
    ssl: settings.KAFKA_TLS,
    sasl: username ? ({ mechanism, username, password } as SASLOptions) : undefined,
    connectionTimeout: 3000,
    requestTimeout: 4000,
    // Few and short: past these, the caller starts again with a new connection.
    retry: { retries: 2, initialRetryTime: 100, maxRetryTime: 500 },
    // What matters is thrown as well, and logged where it is handled.
    logLevel: kafkajs.logLevel.WARN,
    logCreator: () => (entry) => log.debug({ kafka: entry.log.error as unknown }, entry.log.message),
  });
}

export function openTopic(topic: TopicName, settings: KafkaSettings, log: Log): Topic {
  const kafka = connect(settings, log);
  const name = `${settings.KAFKA_TOPIC_PREFIX}.${topic}`;

  async function ensure() {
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

  return { name, kafka, ensure };
}
