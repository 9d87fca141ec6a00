import type { Database } from '@holdfast/db';
import type { IngressPort } from '@holdfast/events';
import type { Webhooks } from '@holdfast/providers';
import { reread } from './delivery.ts';

export const deliveryFinder =
  ({ prisma }: Database, providers: Map<string, Webhooks>): IngressPort['findDelivery'] =>
  async ({ id }) => {
    const row = await prisma.delivery.findUnique({ where: { id } });
    if (!row) return null;
    const body = Buffer.from(row.body);
    return {
      ...row,
      receivedAt: row.receivedAt.toISOString(),
      pending: (await prisma.pending.count({ where: { deliveryId: id } })) > 0,
      body: providers.get(row.provider)?.mask(body) ?? '',
      event: reread(providers, { ...row, body }) ?? null,
    };
  };
