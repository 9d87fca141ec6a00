import { readSettings } from '@holdfast/service';
import { z } from 'zod';
import type { Provider } from '../provider.ts';
import { readJson } from '../reading/json.ts';
import { findRefusal, NOT_AUTHENTIC, RECEIVED } from '../reading/timed-signature.ts';
import { readEvent } from './read-event.ts';

const settings = z.object({
  STRIPE_WEBHOOK_SECRET: z.string().optional(),
  STRIPE_WEBHOOK_PREVIOUS_SECRET: z.string().optional(),
  STRIPE_ACCOUNT_KEY: z.string().default('account_id'),
  STRIPE_MODE: z.enum(['live', 'test']).default('live'),
});

export const stripe: Provider = {
  settings,
  api: (env) => ({ mode: readSettings(settings, env).STRIPE_MODE }),
  webhooks(env) {
    const {
      STRIPE_WEBHOOK_SECRET: current,
      STRIPE_WEBHOOK_PREVIOUS_SECRET: previous,
      STRIPE_ACCOUNT_KEY,
    } = readSettings(settings, env);
    const keys = [current, previous].filter((key) => key !== undefined);
    const read = (body: Buffer) => readJson('stripe', body, (json) => readEvent(json, STRIPE_ACCOUNT_KEY));
    return {
      isOn: current !== undefined,
      authenticate(body, headers) {
        const items = String(headers['stripe-signature']).split(',');
        const valuesOf = (prefix: string) =>
          items.flatMap((item) => (item.startsWith(prefix) ? item.slice(prefix.length) : []));
        const [timestamp = ''] = valuesOf('t=');
        return (
          findRefusal(
            body,
            { timestamp, prefix: `${timestamp}.`, signatures: valuesOf('v1='), encoding: 'hex' },
            keys,
          ) ?? read(body)
        );
      },
      read,
      // A client secret lets its holder confirm the payment.
      mask: (body) => body.toString().replace(/_secret_\w+/g, '_secret_***'),
      acknowledged: RECEIVED,
      unauthentic: NOT_AUTHENTIC,
    };
  },
};
