import { accountRoutes } from './routes/accounts.ts';
import { deadLetterRoutes } from './routes/dead-letters.ts';
import { entryRoutes } from './routes/entries.ts';
import { exportRoutes } from './routes/exports.ts';
import { importsRoutes } from './routes/imports.ts';
import { insightRoutes } from './routes/insight.ts';
import { orderRoutes } from './routes/orders.ts';
import { pauseRoutes } from './routes/pause.ts';
import { recordRoutes } from './routes/records.ts';
import { replayRoutes } from './routes/replays.ts';
import { reviewRoutes } from './routes/reviews.ts';
import { spendingRoutes } from './routes/spending.ts';
import { statusRoutes } from './routes/status.ts';
import { tokenRoutes } from './routes/tokens.ts';
import { traceRoutes } from './routes/trace.ts';
import { withdrawalRoutes } from './routes/withdrawals.ts';

export const routes = [
  ...accountRoutes,
  ...spendingRoutes,
  ...entryRoutes,
  ...orderRoutes,
  ...withdrawalRoutes,
  ...reviewRoutes,
  ...recordRoutes,
  ...deadLetterRoutes,
  ...exportRoutes,
  ...importsRoutes,
  ...insightRoutes,
  ...pauseRoutes,
  ...replayRoutes,
  ...statusRoutes,
  ...traceRoutes,
  ...tokenRoutes,
];
