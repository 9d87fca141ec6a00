export { startIngress } from './start-ingress.ts';
export { auditInbox } from './inbox/audit-inbox.ts';
export { ingressSettings } from './settings.ts';
