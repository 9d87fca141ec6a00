export * from './topic.ts';
export * from './consumer.ts';
export * from './producer.ts';
export * from './records.ts';
export * from './settings.ts';
