import { isUsableId } from '@holdfast/events';
import { Problem, send, sendProblem } from '@holdfast/service';
import express, { type Express, type Request, type RequestHandler } from 'express';
import { z } from 'zod';
import { authenticator } from './authenticate.ts';
import { openApiDocument } from './openapi.ts';
import type { Route, Services } from './route.ts';
import { routes } from './routes.ts';

const NOTHING = z.strictObject({});

function parse(schema: z.ZodObject = NOTHING, value: unknown = {}) {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  throw new Problem(400, 'invalid_request', faults.join('; '));
}

function idempotencyKeyOf(request: Request) {
  const key = request.get('idempotency-key') ?? '';
  if (isUsableId(key)) return key;
  throw new Problem(400, 'idempotency_key_required', 'Send an Idempotency-Key header of 1 to 255 bytes.');
}

function handlerOf(route: Route, template: string, services: Services): RequestHandler {
  return async (request, response) => {
    const params = parse(route.params, request.params);
    const caller = {
      token: response.locals.token as string,
      method: request.method,
      // Spelt one way, however the client escaped it.
      path: template.replace(/\{(\w+)\}/g, (_, name: string) =>
        encodeURIComponent(String(request.params[name])),
      ),
      idempotencyKey: route.needsIdempotencyKey ? idempotencyKeyOf(request) : undefined,
    };
    const input = {
      params,
      query: parse(route.query, request.query),
      body: parse(route.body, request.body),
      caller,
    };
    const reply = await route.serve(input, services);
    if (reply.status < 400) send(response, reply);
    else sendProblem(response, reply);
  };
}

export function serveApi(app: Express, services: Services, adminToken: string): void {
  const authenticate = authenticator(services.query, adminToken);
  const readJson = express.json({ type: () => true, limit: '16kb' });

  for (const route of routes) {
    const [method = '', template = ''] = route.route.split(' ');
    const authorize: RequestHandler = async (request, response, next) => {
      response.locals.token = await authenticate(request.headers.authorization, route.scope);
      next();
    };
    const verb = method.toLowerCase() as 'get' | 'post' | 'put' | 'delete';
    app[verb](
      template.replace(/\{(\w+)\}/g, ':$1'),
      authorize,
      readJson,
      handlerOf(route, template, services),
    );
  }

  let document: string | undefined;
  app.get('/openapi.json', (_request, response) => {
    send(response, { status: 200, json: (document ??= JSON.stringify(openApiDocument(routes))) });
  });
}
