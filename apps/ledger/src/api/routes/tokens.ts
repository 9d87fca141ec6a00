import { randomBytes } from 'node:crypto';
import type { Models } from '@holdfast/db';
import { textSchema, toJson } from '@holdfast/events';
import { z } from 'zod';
import { timeSchema } from '../../books/views.ts';
import { notFound, refuse } from '../../rules/refuse.ts';
import { ADMIN, hashToken } from '../authenticate.ts';
import { callOf } from '../posting-route.ts';
import { route, scopeSchema } from '../route.ts';

const nameField = z
  .string()
  .regex(/^\w[\w.@-]{0,63}$/, 'must be up to 64 letters, digits, ".", "@", "_" or "-"');
const reason = textSchema.optional();

const tokenSchema = z
  .object({
    name: z.string(),
    scopes: z.array(z.string()),
    createdAt: timeSchema,
    revokedAt: timeSchema.nullable(),
  })
  .meta({ id: 'Token' });

const tokenView = ({ hash, ...shown }: Models.Token) => shown;

export const tokenRoutes = [
  route(
    {
      route: 'GET /v1/me',
      summary: 'The name and the scopes of the token that asks.',
      scope: 'read',
      reply: z.object({ name: z.string(), scopes: z.array(z.string()) }),
    },
    ({ caller }) => Promise.resolve({ name: caller.token, scopes: caller.scopes }),
  ),

  route(
    {
      route: 'GET /v1/tokens',
      summary: 'All tokens, revoked ones too.',
      scope: 'admin',
      reply: z.object({ data: z.array(tokenSchema) }),
    },
    async (_input, { prisma }) => ({
      data: (await prisma.token.findMany({ orderBy: { name: 'asc' } })).map(tokenView),
    }),
  ),

  route(
    {
      route: 'POST /v1/tokens',
      summary: 'Make a token. Its secret is shown this once. Each token may read, whatever its scopes.',
      scope: 'admin',
      body: z.strictObject({ name: nameField, scopes: z.array(scopeSchema).min(1).max(3), reason }),
      status: 201,
      reply: tokenSchema.extend({ secret: z.string() }),
    },
    async (input, { prisma }) => {
      const { name, scopes } = input.body;
      // The audit log goes by name, so a name is never given out again.
      if (name === ADMIN || (await prisma.token.findUnique({ where: { name } })))
        refuse('name_taken', 'A token has, or had, this name.');
      const secret = `hf_${randomBytes(32).toString('base64url')}`;
      const token = { name, scopes, hash: hashToken(secret), createdAt: new Date(), revokedAt: null };
      await prisma.$transaction([
        prisma.token.create({ data: token }),
        prisma.call.create({ data: callOf(input, { status: 201, json: toJson(tokenView(token)) }) }),
      ]);
      return { ...tokenView(token), secret };
    },
  ),

  route(
    {
      route: 'DELETE /v1/tokens/{name}',
      summary: 'Revoke a token, at once and for good.',
      scope: 'admin',
      params: z.object({ name: nameField }),
      body: z.strictObject({ reason }),
      reply: tokenSchema,
    },
    async (input, { prisma }) => {
      const token = (await prisma.token.findUnique({ where: input.params })) ?? notFound('token');
      const revoked = tokenView({ ...token, revokedAt: token.revokedAt ?? new Date() });
      await prisma.$transaction([
        prisma.token.update({ where: input.params, data: { revokedAt: revoked.revokedAt } }),
        prisma.call.create({ data: callOf(input, { status: 200, json: toJson(revoked) }) }),
      ]);
      return revoked;
    },
  ),
];
