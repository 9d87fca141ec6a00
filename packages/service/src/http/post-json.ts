import type { IncomingHttpHeaders } from 'node:http';
import { Agent, request } from 'undici';

const dispatcher = new Agent({ maxResponseSize: 8 * 2 ** 20 });

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** The signal is the deadline of the whole call, body included. Redirects are not followed. */
export async function postJson(
  url: string,
  json: string,
  { headers, signal }: { headers: Record<string, string>; signal: AbortSignal },
): Promise<Answer> {
  signal.throwIfAborted();
  const response = await request(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: json,
    signal,
    dispatcher,
  });
  return { status: response.statusCode, headers: response.headers, text: await response.body.text() };
}
