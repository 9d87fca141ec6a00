export type { Traffic } from './courier.ts';
export * from './money.ts';
export * from './provider-api.ts';
export * from './random.ts';
export * from './senders/abstrapay.ts';
export type * from './senders/sender.ts';
export * from './simulate.ts';
