import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

const MAX_CONNECTIONS = 4096;

const isBeingServed = (response?: ServerResponse) => response?.req.complete && !response.writableEnded;

/** At the limit, the oldest connection that is idle or still sending makes room, so slow clients lock nobody out. */
export function limitConnections(server: Server): void {
  const latestResponses = new Map<Socket, ServerResponse | undefined>();
  server.on('request', (request, response) => {
    if (latestResponses.has(request.socket)) latestResponses.set(request.socket, response);
  });
  server.on('connection', (socket) => {
    latestResponses.set(socket, undefined);
    socket.once('close', () => latestResponses.delete(socket));
    for (const [oldest, response] of latestResponses) {
      if (latestResponses.size <= MAX_CONNECTIONS) break;
      if (isBeingServed(response)) continue;
      latestResponses.delete(oldest);
      oldest.destroy();
    }
  });
}
