import type { Database } from '@holdfast/db';
import { z } from 'zod';
import { timeSchema } from '../books/views.ts';

export const backlogSchema = z.object({
  pauses: z.array(z.object({ name: z.string(), since: timeSchema, reason: z.string() })),
  openReviews: z.record(z.string(), z.int()).describe('How many, for each reason.'),
  awaitingApproval: z.int(),
  deadLetters: z.int(),
});

/** All that waits for a person. */
export async function readBacklog({ prisma }: Database): Promise<z.output<typeof backlogSchema>> {
  const reviews = await prisma.review.groupBy({ by: 'reason', where: { status: 'open' }, _count: true });
  return {
    pauses: await prisma.pause.findMany(),
    openReviews: Object.fromEntries(reviews.map(({ reason, _count }) => [reason, _count])),
    awaitingApproval: await prisma.hold.count({ where: { kind: 'withdrawal', state: 'awaiting_approval' } }),
    deadLetters: await prisma.message.count({ where: { state: 'dead' } }),
  };
}
