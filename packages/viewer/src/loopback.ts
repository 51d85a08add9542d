import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { nanoid } from 'nanoid';

const LOOPBACK = '127.0.0.1';

export interface PageServer {
  readonly url: string;
  close(): Promise<void>;
}

/** Serves a page, and the routes under it, on a free port of this machine. */
export async function servePage(html: string, routes: Hono): Promise<PageServer> {
  // Other users of the machine, and other sites in the browser, can reach loopback too. They cannot guess this path.
  const base = `/${nanoid()}/`;
  const app = new Hono().get(base, (context) => context.html(html)).route(base, routes);
  const server = serve({ fetch: app.fetch, hostname: LOOPBACK, port: 0, overrideGlobalObjects: false }) as Server;
  await once(server, 'listening');
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${base}`,
    async close() {
      // A browser opens spare connections that never carry a request; an answer under way gets this long to finish.
      const timer = setTimeout(() => server.closeAllConnections(), 1000);
      await once(server.close(), 'close');
      clearTimeout(timer);
    },
  };
}
