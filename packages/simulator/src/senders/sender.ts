import type { Answer, Outgoing } from '../http.ts';

/** A webhook. It is signed anew for each attempt. */
export type Webhook = () => Outgoing;

export interface Payment {
  id: string;
  account: string;
  cents: number;
}

/** Closing events may leave out the account and the amount. */
export type Closing = Pick<Payment, 'id'> & Partial<Payment>;

/** One provider's wire format. */
export interface Sender {
  name: string;
  deposit: (deposit: Omit<Payment, 'cents'> & { cents: number | null }) => Webhook;
  irrelevant: () => Webhook;
  request: (withdrawal: Payment) => Webhook;
  completion: (withdrawal: Closing) => Webhook;
  failure: (withdrawal: Closing, retryable: boolean) => Webhook;
  cancellation: (withdrawal: Closing) => Webhook;
  /** What a reply of 200 says. */
  verdict: (answer: Answer) => 'ok' | 'insufficient_funds' | 'denied';
}
