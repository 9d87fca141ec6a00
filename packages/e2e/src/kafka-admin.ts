import kafkajs, { type Admin, type Kafka } from 'kafkajs';

export const kafkaAt = (brokers: string): Kafka =>
  new kafkajs.Kafka({ brokers: brokers.split(','), logLevel: kafkajs.logLevel.NOTHING });

export async function withAdmin<Result>(
  brokers: string,
  work: (admin: Admin) => Promise<Result>,
): Promise<Result> {
  const admin = kafkaAt(brokers).admin();
  await admin.connect();
  return work(admin).finally(() => admin.disconnect());
}
