export { startLedger } from './start-ledger.ts';
export { auditLedger } from './audit/audit-ledger.ts';
export { ledgerSettings } from './settings.ts';
