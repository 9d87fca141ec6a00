import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { createRandom } from './random.ts';

/** The provider's side of the calls that Holdfast makes. */
export interface ProviderApi {
  url: string;
  /** Whether the withdrawal was approved. Ask before sending its request. */
  decisionFor: (withdrawalId: string, signal: AbortSignal) => Promise<boolean>;
  /** The withdrawals that were both approved and denied. */
  contradicted: string[];
  stop: () => Promise<void>;
}

export interface ProviderApiOptions {
  secret: string;
  port?: number;
  /** The share of calls that fail: before or after they take effect, with a status or a cut connection. */
  flakiness?: number;
}

export async function startProviderApi({
  secret,
  port = 0,
  flakiness = 0.2,
}: ProviderApiOptions): Promise<ProviderApi> {
  const random = createRandom(secret);
  const decisions = new Map<string, boolean>();
  const contradicted: string[] = [];
  const decided = new EventEmitter().setMaxListeners(0);

  function decide(id: string, approved: boolean) {
    if (decisions.get(id) === !approved) contradicted.push(id);
    decisions.set(id, approved);
    decided.emit(id, approved);
  }

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const reply = (status: number, body: object) => void response.writeHead(status).end(JSON.stringify(body));
    const body = (await json(request)) as { decision?: string };
    if (request.headers.authorization !== `Bearer ${secret}`)
      return reply(401, { errorCode: 'UNAUTHORIZED' });
    if (request.url === '/session/create')
      return reply(200, {
        status: 200,
        message: 'ok',
        data: { url: `https://widget.example/${random.hex(16)}` },
      });
    const id = /^\/withdraw\/([^/]+)\/decision$/.exec(request.url ?? '')?.[1];
    if (!id) return reply(404, { errorCode: 'NOT_FOUND' });

    const fails = random.chance(flakiness);
    if (!fails || random.chance(0.3)) decide(decodeURIComponent(id), body.decision === 'approve');
    if (!fails) reply(200, { status: 200, message: 'ok' });
    else if (random.chance(0.3)) response.destroy();
    else reply(random.pick([408, 429, 500, 503]), { errorCode: 'TRY_AGAIN' });
  }

  const server = createServer(
    (request, response) => void serve(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    decisionFor: async (id, signal) => (await once(decided, id, { signal }))[0] === true,
    contradicted,
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
