import { z } from 'zod';

export const kafkaSettings = z
  .object({
    KAFKA_BROKERS: z
      .string()
      .regex(/^[\w.-]+:\d+(\s*,\s*[\w.-]+:\d+)*$/, 'must be host:port, or several with commas between')
      .transform((list) => list.split(',').map((broker) => broker.trim())),
    KAFKA_TOPIC_PREFIX: z
      .string()
      .regex(/^[\w.-]+$/, 'may hold letters, digits, ".", "_" and "-"')
      .default('holdfast'),
    KAFKA_PARTITIONS: z.coerce.number().int().min(1).max(256).default(4),
    KAFKA_REPLICATION: z.coerce.number().int().min(1).optional(),
    KAFKA_TLS: z.stringbool().default(false),
    KAFKA_SASL_MECHANISM: z.enum(['plain', 'scram-sha-256', 'scram-sha-512']).default('scram-sha-512'),
    KAFKA_SASL_USERNAME: z.string().optional(),
    KAFKA_SASL_PASSWORD: z.string().optional(),
  })
  .refine((settings) => !settings.KAFKA_SASL_USERNAME === !settings.KAFKA_SASL_PASSWORD, {
    path: ['KAFKA_SASL_PASSWORD'],
    error: 'goes together with KAFKA_SASL_USERNAME: set both or neither',
  });

export type KafkaSettings = z.output<typeof kafkaSettings>;
