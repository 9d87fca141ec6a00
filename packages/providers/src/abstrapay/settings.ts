import { urlSetting } from '@holdfast/service';
import { z } from 'zod';
import { assumedSettings } from './assumptions.ts';

export const abstrapaySettings = z
  .object({
    ABSTRAPAY_SECRET: z.string().optional(),
    ABSTRAPAY_PREVIOUS_SECRET: z.string().optional(),
    ABSTRAPAY_APPROVAL: z.enum(['inline', 'external']).default('inline'),
    ABSTRAPAY_API_URL: urlSetting.optional(),
    ...assumedSettings,
  })
  .refine((settings) => settings.ABSTRAPAY_APPROVAL === 'inline' || settings.ABSTRAPAY_API_URL, {
    path: ['ABSTRAPAY_API_URL'],
    error: 'must be set when ABSTRAPAY_APPROVAL is external, as decisions are sent there',
  })
  .refine((settings) => !settings.ABSTRAPAY_API_URL || settings.ABSTRAPAY_SECRET, {
    path: ['ABSTRAPAY_SECRET'],
    error: 'must be set when ABSTRAPAY_API_URL is',
  });

export type Settings = z.output<typeof abstrapaySettings>;
