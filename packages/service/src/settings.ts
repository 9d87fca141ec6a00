import { z } from 'zod';

export type Environment = Record<string, string | undefined>;

/** A failure that the operator can mend. Its message is all they need, so it is shown without a stack. */
export class SetupError extends Error {}

/** Reads settings from the environment. An empty value counts as unset, as compose files pass those. */
export function readSettings<Schema extends z.ZodType>(schema: Schema, env: Environment): z.output<Schema> {
  const given = Object.fromEntries(Object.entries(env).filter(([, value]) => value !== ''));
  const result = schema.safeParse(given, {
    error: (issue) => (issue.input === undefined ? 'must be set' : undefined),
  });
  if (result.success) return result.data;
  const lines = result.error.issues.map((issue) => `  ${issue.path.join('.')}: ${issue.message}`);
  throw new SetupError(['Bad settings:', ...lines].join('\n'));
}

export const portSetting = (fallback: number) => z.coerce.number().int().min(1).max(65_535).default(fallback);

export const urlSetting = z.url({
  protocol: /^https?$/,
  error: (issue) => (issue.input === undefined ? undefined : 'must be an http:// or https:// URL'),
});

/** A Standard Webhooks secret. */
export const signingKeySetting = z
  .string()
  .transform((secret) => secret.replace(/^whsec_/, ''))
  .pipe(z.base64('must be base64, with or without whsec_ in front'))
  .transform((base64) => Buffer.from(base64, 'base64'))
  .refine((key) => key.length >= 16, 'must hold at least 16 bytes');

export const serviceSettings = z.object({
  BIND_ADDRESS: z.string().default('127.0.0.1'),
  LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  INTERNAL_SECRET: z.string().min(32, 'must have at least 32 characters'),
  SANDBOX: z.stringbool().default(false),
});
