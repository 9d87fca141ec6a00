import type { IncomingHttpHeaders } from 'node:http';
import type { Decision, Meaning } from '@holdfast/events';
import type { Answer, Environment, Reply } from '@holdfast/service';

export type Approval = 'inline' | 'external';

export interface Reading {
  /** The provider's name for the event. */
  type: string;
  /** Absent for an event that is none of Holdfast's business. */
  meaning?: Meaning;
}

export interface Unauthentic {
  refusal: 'no_signature' | 'bad_signature' | 'stale_timestamp';
}

/** What ingress needs of a provider. */
export interface Webhooks {
  /** Reads an authentic delivery, and says what is wrong with any other. */
  authenticate: (body: Buffer, headers: IncomingHttpHeaders) => Reading | Unauthentic;
  /** Reads a stored delivery again, in the approval mode that it arrived under. */
  read: (body: Buffer, approval: Approval) => Reading;
  /** The body as text that is safe to show. */
  mask: (body: Buffer) => string;
  acknowledged: Reply;
  unauthentic: Reply;
  answer: (decision: Decision) => Reply;
}

export interface WidgetRequest {
  account: string;
  currency: string;
  available: string;
  language: string;
  email?: string;
}

/** What the ledger needs of a provider. */
export interface ProviderApi {
  approval: Approval;
  /** Absent where it takes any. */
  currencies?: string[];
  sendDecision: (withdrawalId: string, decision: Decision, signal: AbortSignal) => Promise<Answer>;
  /** Gives the URL that opens the widget. */
  openWidget: (request: WidgetRequest, signal: AbortSignal) => Promise<string>;
}

export interface Provider {
  webhooks: (env: Environment) => Webhooks;
  api: (env: Environment) => ProviderApi;
}
