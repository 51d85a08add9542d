import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface ChatBody {
  model: string;
  messages: { role: string; content: string }[];
  response_format?: { type: string; json_schema?: { strict: boolean; schema: Record<string, unknown> } };
  [more: string]: unknown;
}

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: ChatBody;
  atMs: number;
}

export interface Response {
  status?: number;
  headers?: Record<string, string>;
  body: unknown;
}

export interface MockServer {
  baseUrl: string;
  received: Received[];
  stop(): Promise<void>;
}

export const USAGE = {
  prompt_tokens: 100,
  completion_tokens: 20,
  total_tokens: 120,
  prompt_tokens_details: { cached_tokens: 40 },
  completion_tokens_details: { reasoning_tokens: 5 },
};

/** A chat completion. Content that is not text is sent as JSON. */
export function completion(
  content: unknown,
  { finish = 'stop', usage = USAGE as unknown, message = {} } = {},
): Response {
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  const choice = { index: 0, finish_reason: finish, message: { role: 'assistant', content: text, ...message } };
  return {
    body: { id: randomUUID(), object: 'chat.completion', model: 'mock', choices: [choice], usage: usage ?? undefined },
  };
}

export function failure(status: number, message: string, headers?: Record<string, string>, code?: string): Response {
  return { status, headers, body: { error: { message, code } } };
}

let servers = 0;

/** An OpenAI-compatible server on loopback, which stops with the test. */
export async function startMockServer(
  respond: (body: ChatBody, index: number) => Response | Promise<Response>,
): Promise<MockServer> {
  const received: Received[] = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const body = request.headers['content-type'] === 'application/json' ? JSON.parse(raw) : { raw };
    const index =
      received.push({ path: request.url ?? '', headers: request.headers, body, atMs: performance.now() }) - 1;
    const { status = 200, headers, body: reply } = await respond(body, index);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(reply));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stop = async (): Promise<void> => {
    if (!server.listening) return;
    server.close().closeAllConnections();
    await once(server, 'close');
  };
  onTestFinished(stop);
  // Pauses are shared by URL, and a later server may get the same port.
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${++servers}/v1`;
  return { baseUrl, received, stop };
}

/** Gives these responses in order, and the last for ever. */
export function inTurn(...responses: Response[]): (body: ChatBody, index: number) => Response {
  return (_, index) => responses[Math.min(index, responses.length - 1)] as Response;
}
