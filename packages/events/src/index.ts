export * from './amount.ts';
export type * from './audit.ts';
export * from './cells.ts';
export * from './claim.ts';
export * from './decision.ts';
export * from './event.ts';
export * from './ids.ts';
export * from './ports.ts';
