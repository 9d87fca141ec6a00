import { textSchema } from '@holdfast/events';
import { z } from 'zod';
import type { Message } from '../../books/model.ts';
import { timeSchema } from '../../books/views.ts';
import { notFound } from '../../rules/refuse.ts';
import { resend } from '../../rules/resolve-review.ts';
import { byId, newestFirst, pageOf, pageSchema, paging } from '../fields.ts';
import { postingRoute } from '../posting-route.ts';
import { route } from '../route.ts';

const messageSchema = z
  .object({
    id: z.string(),
    sink: z.string(),
    state: z.string(),
    account: z.string().nullable(),
    holdId: z.string().nullable(),
    attempts: z.int(),
    lastError: z.string().nullable(),
    createdAt: timeSchema,
    payload: z.unknown(),
  })
  .meta({ id: 'Message' });

const messageView = ({ approves, dueAt, payload, ...shown }: Message) => ({
  ...shown,
  payload: JSON.parse(payload) as unknown,
});

export const deadLetterRoutes = [
  route(
    {
      route: 'GET /v1/dead-letters',
      summary: 'The outbox messages that were given up on, newest first.',
      scope: 'read',
      query: z.strictObject({ sink: z.enum(['decision', 'webhook', 'kafka']).optional(), ...paging }),
      reply: pageSchema(messageSchema),
    },
    async ({ query }, { prisma }) =>
      pageOf(
        await prisma.message.findMany(newestFirst(query, { state: 'dead', sink: query.sink })),
        query,
        messageView,
      ),
  ),

  postingRoute(
    {
      route: 'POST /v1/dead-letters/{id}/retry',
      summary: 'Send a dead letter again, with all its attempts.',
      scope: 'operate',
      params: byId,
      body: z.strictObject({ reason: textSchema.optional() }),
      reply: messageSchema,
    },
    async ({ params: { id } }, { prisma }) => {
      const { holdId } = (await prisma.message.findUnique({ where: { id } })) ?? notFound('message');
      return {
        needs: { messages: [id], holds: holdId ? [holdId] : [] },
        decide: (books, cause) =>
          messageView(resend(books, books.messages((message) => message.id === id)[0], cause)),
      };
    },
  ),
];
