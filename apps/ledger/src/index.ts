export { startLedger } from './start-ledger.ts';
