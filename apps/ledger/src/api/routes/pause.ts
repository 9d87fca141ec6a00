import { textSchema, toJson } from '@holdfast/events';
import { z } from 'zod';
import { callOf } from '../posting-route.ts';
import { route } from '../route.ts';

const name = 'withdrawals';
const pauseSchema = z.object({ paused: z.boolean(), reason: z.string().nullable() });

export const pauseRoutes = [
  route(
    {
      route: 'GET /v1/pauses/withdrawals',
      summary: 'Whether withdrawals are paused.',
      scope: 'read',
      reply: pauseSchema,
    },
    async (_input, { prisma }) => {
      const pause = await prisma.pause.findUnique({ where: { name } });
      return { paused: pause !== null, reason: pause?.reason ?? null };
    },
  ),

  route(
    {
      route: 'PUT /v1/pauses/withdrawals',
      summary:
        'Pause or resume all withdrawals. While paused, new ones are denied and unsent approvals wait.',
      scope: 'operate',
      body: z.strictObject({ paused: z.boolean(), reason: textSchema }),
      reply: pauseSchema,
    },
    async (input, { prisma }) => {
      const { paused, reason } = input.body;
      const reply = { paused, reason: paused ? reason : null };
      await prisma.$transaction([
        paused
          ? prisma.pause.upsert({
              where: { name },
              create: { name, reason, since: new Date() },
              update: { reason },
            })
          : prisma.pause.deleteMany({ where: { name } }),
        prisma.call.create({ data: callOf(input, { status: 200, json: toJson(reply) }) }),
      ]);
      return reply;
    },
  ),
];
