import { newId } from '@holdfast/events';
import type { Webhooks } from '@holdfast/providers';
import { send, type Log } from '@holdfast/service';
import type { Request, Response } from 'express';
import type { Gate } from '../gate/ask-ledger.ts';
import { eventOf } from '../inbox/delivery.ts';
import type { Inbox } from '../inbox/inbox.ts';
import type { Relay } from '../relay/relay-fresh.ts';

export interface Receiver {
  inbox: Inbox;
  relay: Relay;
  gate: Gate;
  log: Log;
}

/** Verify, store, reply. Whatever throws on the way becomes a 503, so the provider sends it again. */
export const handleWebhook =
  (provider: string, webhooks: Webhooks, { inbox, relay, gate, log }: Receiver) =>
  async (request: Request, response: Response): Promise<void> => {
    const body = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
    const reading = webhooks.authenticate(body, request.headers);
    if (!reading) return send(response, webhooks.unauthentic);

    const arrival = { id: newId(), provider, receivedAtMs: Date.now() };
    const event = reading.meaning && eventOf(arrival, reading.meaning);
    const isInline = event?.approval === 'inline';
    const { pending, conflictsWith } = await inbox.submit(
      { ...arrival, type: reading.type, body, event },
      isInline,
    );
    log.debug({ deliveryId: arrival.id, type: reading.type }, 'Stored a delivery');

    if (event && conflictsWith) event.conflictsWith = conflictsWith;
    if (isInline) return send(response, webhooks.answer(await gate(event)));
    if (event && pending) relay.offer(event);
    send(response, webhooks.acknowledged);
  };
