import { createHmac, createSecretKey, timingSafeEqual } from 'node:crypto';
import { eventSchema, toJson } from '@holdfast/events';
import { z } from 'zod';

const VERSION = 'v1';
const MAC_START = `${VERSION}.`.length;
const MAC_END = MAC_START + 43;

/** Asks the ledger to echo this once it has dealt with everything ahead of it on its partition. */
const probeSchema = z.object({ kind: z.literal('probe'), id: z.string(), partition: z.number() });
export type Probe = z.output<typeof probeSchema>;

const receiptsSchema = z.object({ deliveryIds: z.array(z.uuid()), echoes: z.array(probeSchema) });
export type Receipts = z.output<typeof receiptsSchema>;

export interface RecordFormat<Content> {
  seal: (content: Content) => string;
  open: (value: Buffer) => { content: Content } | { fault: string };
}

/**
 * A record is `v1.<MAC>.<JSON>`. The MAC is HMAC-SHA256 of the JSON in base64url, so write access to a topic is
 * not enough to mint money. Its key is derived for one version and one purpose.
 */
function recordFormat<Content>(
  purpose: string,
  schema: z.ZodType<Content>,
  secret: string,
): RecordFormat<Content> {
  const key = createSecretKey(createHmac('sha256', secret).update(`${purpose}.${VERSION}`).digest());
  const prefixFor = (json: string | Buffer) =>
    `${VERSION}.${createHmac('sha256', key).update(json).digest('base64url')}.`;

  return {
    seal(content) {
      const json = toJson(content);
      return prefixFor(json) + json;
    },
    open(value) {
      if (value.length <= MAC_END || value.toString('latin1', 0, MAC_START) !== `${VERSION}.`) {
        return { fault: `It is not a ${VERSION} record.` };
      }
      const json = value.subarray(MAC_END + 1);
      if (!timingSafeEqual(value.subarray(0, MAC_END + 1), Buffer.from(prefixFor(json)))) {
        return { fault: 'Its MAC is wrong: it was not written with this INTERNAL_SECRET.' };
      }
      try {
        return { content: schema.parse(JSON.parse(json.toString())) };
      } catch {
        return { fault: 'It is authentic, but its content is unknown to this release.' };
      }
    },
  };
}

/** A record carries several events, as kafkajs and the broker cost more for each record than posting does. */
export const deliveryRecords = (secret: string) =>
  recordFormat('deliveries', z.array(z.discriminatedUnion('kind', [eventSchema, probeSchema])), secret);

export const receiptRecords = (secret: string) => recordFormat('receipts', receiptsSchema, secret);
