import type { Webhooks } from '@holdfast/providers';
import { answerProblems, createApp, Problem, serveHealth } from '@holdfast/service';
import type { Express, RequestHandler } from 'express';
import { handleWebhook, type Receiver } from './handle-webhook.ts';

const refusePlayMoney: RequestHandler = (request, _response, next) => {
  if (request.headers['holdfast-simulated'] === undefined) return next();
  throw new Problem(
    403,
    'not_a_sandbox',
    'Simulated traffic is only taken by an instance with SANDBOX=true.',
  );
};

/** The public port. It serves nothing privileged. */
export function webhookApp(
  providers: Map<string, Webhooks>,
  receiver: Receiver,
  { sandbox, checkReady }: { sandbox: boolean; checkReady: () => Promise<unknown> },
): Express {
  const app = createApp();
  const guards = sandbox ? [] : [refusePlayMoney];
  for (const [name, webhooks] of providers) {
    if (webhooks.isOn) app.post(`/webhooks/${name}`, ...guards, handleWebhook(name, webhooks, receiver));
  }
  serveHealth(app, checkReady, sandbox);
  return app.use(...answerProblems(receiver.log));
}
