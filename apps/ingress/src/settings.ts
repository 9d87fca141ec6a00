import { databaseSettings } from '@holdfast/db';
import { portSetting, serviceSettings, urlSetting } from '@holdfast/service';
import { z } from 'zod';

export const ingressSettings = z.object({
  ...serviceSettings.shape,
  ...databaseSettings.shape,
  INGRESS_PORT: portSetting(8080),
  INGRESS_INTERNAL_PORT: portSetting(8082),
  RETAIN_BODIES_DAYS: z.coerce.number().positive().optional(),
  LEDGER_URL: urlSetting.default('http://127.0.0.1:8081'),
});
