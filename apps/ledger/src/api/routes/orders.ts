import { idSchema, positiveAmountSchema, textSchema } from '@holdfast/events';
import { z } from 'zod';
import { releaseByHand } from '../../rules/intervention.ts';
import { capture, referenceKey, reserve } from '../../rules/spending.ts';
import { accountRef } from '../fields.ts';
import { postingRoute } from '../posting-route.ts';
import { holdAction, holdReadRoutes, holdReply, holdReplyView } from './holds.ts';

const kind = 'order';
const reason = textSchema.optional();

export const orderRoutes = [
  ...holdReadRoutes(kind),

  postingRoute(
    {
      route: 'POST /v1/orders',
      summary: 'Reserve funds for an order of your own.',
      scope: 'spend',
      body: z.strictObject({ ...accountRef, amount: positiveAmountSchema, reference: idSchema, reason }),
      status: 201,
      reply: holdReply,
    },
    ({ body }) => ({
      needs: { balances: [body], facts: [referenceKey(kind, body.reference)] },
      decide: (books, cause) => holdReplyView(books, reserve(books, { ...body, kind }, cause)),
    }),
  ),

  holdAction(
    {
      kind,
      action: 'capture',
      summary: 'Take the reserved funds, or a part of them and free the rest.',
      scope: 'spend',
      body: z.strictObject({ amount: positiveAmountSchema.optional(), reason }),
    },
    (books, order, { amount }, cause) => capture(books, order, amount, cause),
  ),

  holdAction(
    {
      kind,
      action: 'release',
      summary: 'Free the reserved funds.',
      scope: 'spend',
      body: z.strictObject({ reason }),
    },
    (books, order, _body, cause) => releaseByHand(books, order, cause),
  ),
];
