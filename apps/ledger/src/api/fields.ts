// Parts that many routes share.
import { fromPrisma, type Row } from '@holdfast/db';
import { currencySchema, idSchema } from '@holdfast/events';
import { Problem } from '@holdfast/service';
import { z } from 'zod';
import type { Services } from './route.ts';

export const byId = z.object({ id: z.uuid().toLowerCase() });
export const byAccount = z.object({ account: idSchema });
export const accountRef = { account: idSchema, currency: currencySchema };

export const providerField = z.string().default('abstrapay');

export function providerNamed({ providers }: Services, name: string) {
  const provider = providers.get(name);
  if (provider) return provider;
  throw new Problem(400, 'invalid_request', `provider: must be one of ${[...providers.keys()].join(', ')}`);
}

/** The provider that a request names, which must deal in its currency. */
export function providerFor(services: Services, body: { provider: string; currency: string }) {
  const provider = providerNamed(services, body.provider);
  // Such a provider's payments come in pieces, which only its own events can put together.
  if (!provider.approval)
    throw new Problem(
      400,
      'invalid_request',
      `provider: ${body.provider} has no withdrawals, and nothing can be recorded for it by hand`,
    );
  if (provider.currencies?.includes(body.currency) === false) {
    throw new Problem(
      400,
      'invalid_request',
      `currency: ${body.provider} deals in ${provider.currencies.join(', ')} only`,
    );
  }
  return provider;
}

export const limitField = z.coerce.number().int().min(1).max(1000).default(50);
export const BAD_CURSOR = 'must be the nextCursor of an earlier page';
export const paging = { limit: limitField, cursor: z.uuid(BAD_CURSOR).optional() };

export const pageSchema = <Item extends z.ZodType>(item: Item) =>
  z.object({ data: z.array(item), nextCursor: z.string().nullable().describe('Null on the last page.') });

interface Paging {
  limit: number;
  cursor?: string;
}

/** Prisma's arguments for a page of rows, newest first. One more than the limit shows whether there is a next. */
export const newestFirst = <Where>({ limit, cursor }: Paging, where: Where) => ({
  where: { ...where, id: { lt: cursor } },
  orderBy: { id: 'desc' } as const,
  take: limit + 1,
});

export function pageOf<Model extends { id: string }, View>(
  rows: Model[],
  { limit }: Paging,
  view: (row: Row<Model>) => View,
) {
  const shown = rows.slice(0, limit);
  return {
    data: shown.map((row) => view(fromPrisma(row))),
    nextCursor: rows.length > limit ? (shown.at(-1)?.id ?? null) : null,
  };
}
