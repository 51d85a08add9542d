import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  originValidationResponse,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { InputError, isInputError } from '@teamgraph/core';
import { readTextFile } from '@teamgraph/core/files';
import { WriteError } from '@teamgraph/episodes';
import { Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { nanoid } from 'nanoid';
import type { Service } from './service.ts';

const LOOPBACK = '127.0.0.1';
const TOKEN = /^[\w.~+/-]{16,}=*$/;

export interface Serving {
  /** For HTTP. */
  readonly url?: string;
  /** Resolves when no client can come any more. */
  readonly ended: Promise<unknown>;
  close(): Promise<void>;
}

/** Serves one client, on this process's standard input and output. */
export function serveOnStdio(service: Service, agent: string | undefined): Serving {
  // A bad name is refused now, and not when the client first speaks.
  service.serverFor(agent);
  const handle = serveStdio(({ era }) => {
    const server = service.serverFor(agent);
    const { resource } = service;
    if (!resource) return server;
    // From the protocol of 2026 on, the SDK keeps track of subscriptions itself.
    let isWanted = era === 'modern';
    for (const method of ['resources/subscribe', 'resources/unsubscribe'] as const) {
      server.server.setRequestHandler(method, () => {
        isWanted = method === 'resources/subscribe';
        return {};
      });
    }
    resource.onChange(() => {
      if (isWanted && server.isConnected()) void server.server.sendResourceUpdated({ uri: resource.uri });
    });
    return server;
  });
  return { ended: once(process.stdin, 'close'), close: () => handle.close() };
}

/** The token in the file, which is made if need be, so that it outlasts a restart and is never printed. */
function tokenIn(file: string): string {
  try {
    if (!existsSync(file)) writeFileSync(file, `${nanoid(32)}\n`, { mode: 0o600, flag: 'wx' });
  } catch (error) {
    throw new InputError(new WriteError(file, error).message);
  }
  const token = readTextFile(file).trim();
  if (TOKEN.test(token)) return token;
  throw new InputError('a token needs 16 or more letters and digits; delete the file to get a new one', { file });
}

/** Serves any number of clients on loopback, at `/mcp` or, under an agent's name, at `/mcp/NAME`. */
export async function serveOnHttp(service: Service, port: number, tokenFile: string): Promise<Serving> {
  const handler = createMcpHandler(({ authInfo }) => service.serverFor(authInfo?.clientId || undefined));
  const { resource } = service;
  resource?.onChange(() => handler.notify.resourceUpdated(resource.uri));
  const token = tokenIn(tokenFile);
  const goodNames = new Set<string | undefined>();
  const app = new Hono().use(bearerAuth({ token })).all('/mcp/:agent?', (context) => {
    const { raw } = context.req;
    const agent = context.req.param('agent');
    try {
      if (!goodNames.has(agent)) service.serverFor(agent);
      goodNames.add(agent);
    } catch (error) {
      if (!isInputError(error)) throw error;
      return context.text(`Connect to /mcp/NAME: ${error.message}`, 404);
    }
    return (
      hostHeaderValidationResponse(raw, localhostAllowedHostnames()) ??
      originValidationResponse(raw, localhostAllowedOrigins()) ??
      handler.fetch(raw, { authInfo: { token, clientId: agent ?? '', scopes: [] } })
    );
  });
  const server = serve({ fetch: app.fetch, hostname: LOOPBACK, port, overrideGlobalObjects: false }) as Server;
  await once(server, 'listening').catch(({ code, message }: NodeJS.ErrnoException) => {
    throw new InputError(code === 'EADDRINUSE' ? `port ${port} is in use; --http 0 takes a free one` : message);
  });
  const ended = once(server, 'close');
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/mcp`,
    ended,
    async close() {
      await handler.close();
      server.close().closeAllConnections();
      await ended;
    },
  };
}
