import {
  consume,
  createProducer,
  deliveryRecords,
  openTopic,
  receiptRecords,
  type KafkaSettings,
  type Receipts,
} from '@holdfast/broker';
import { digestOf, excerpt, type LedgerPort } from '@holdfast/events';
import { createBatcher, type Log, type Stop } from '@holdfast/service';
import type { Post } from '../posting/command.ts';
import { parkOnce } from './park-once.ts';

/** Applies the events on the deliveries topic, and sends their receipts back once they are committed. */
export function consumeDeliveries(
  settings: KafkaSettings,
  secret: string,
  { port, post, log }: { port: LedgerPort; post: Post; log: Log },
): Stop {
  const deliveries = deliveryRecords(secret);
  const receipts = receiptRecords(secret);
  const producer = createProducer(openTopic('receipts', settings, log));

  // Partitions that were posted together are confirmed together.
  const confirmations = createBatcher<Receipts, void>({
    async run(batches) {
      await producer.send(batches.map((batch) => ({ value: receipts.seal(batch) })));
      return [];
    },
    maxBatch: 256,
    maxQueued: 1024,
  });

  // It takes no key and yields no receipt, so a real delivery behind it stays pending and comes again.
  function parkUnreadable(value: Buffer, fault: string) {
    const start = JSON.stringify(excerpt(value.toString('utf8', 0, 2000), 500));
    return parkOnce(
      post,
      digestOf(Buffer.concat([Buffer.from('record:'), value])),
      'unreadable_record',
      `${fault} It starts ${start}`,
    );
  }

  async function handle(values: Buffer[]) {
    const contents = [];
    const parking = [];
    for (const value of values) {
      const record = deliveries.open(value);
      if ('fault' in record) parking.push(parkUnreadable(value, record.fault));
      else contents.push(...record.content);
    }
    const events = contents.filter((content) => content.kind !== 'probe');
    const echoes = contents.filter((content) => content.kind === 'probe');
    const [deliveryIds] = await Promise.all([port.apply({ events, urgent: false }), ...parking]);
    await confirmations.submit({ deliveryIds, echoes });
  }

  const stopConsuming = consume({
    topic: openTopic('deliveries', settings, log),
    log,
    handle,
    partner: producer,
  });
  return async () => {
    await stopConsuming();
    await producer.stop();
  };
}
