import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { type EpisodeIdentity, TRACE_FORMAT, type TraceEvent } from '@teamgraph/core';
import { Hono } from 'hono';
import { nanoid } from 'nanoid';
import { type LiveBatch, MAX_EVENTS, type ReplayPayload } from './episode/payload.ts';
import { Page } from './pages.ts';

const LOOPBACK = '127.0.0.1';
const EVENTS_PER_BATCH = 5000;

/** Serves the replay page for an episode that is still running. */
export interface LiveView {
  readonly url: string;
  /** Give it every event, as an episode's `onEvent`, with `fullTrace` on. */
  onEvent(event: TraceEvent): void;
  /** Resolves once a page has been given the episode's end, and so needs the server no more. */
  readonly delivered: Promise<void>;
  close(): Promise<void>;
}

export async function serveLiveView(episode: EpisodeIdentity): Promise<LiveView> {
  // Alone among the pages, this one may talk to a server: its own.
  const payload: ReplayPayload = { live: { ...episode, type: 'header', format: TRACE_FORMAT } };
  const html = new Page('replay').html(payload).replace("connect-src 'none'", "connect-src 'self'");
  const events: TraceEvent[] = [];
  let isTooLong = false;
  let onDelivered = (): void => {};
  const delivered = new Promise<void>((resolve) => {
    onDelivered = resolve;
  });

  // Other users of the machine, and other sites in the browser, can reach loopback too. They cannot guess this path.
  const base = `/${nanoid()}/`;
  const app = new Hono();
  app.get(base, (context) => context.html(html));
  app.get(`${base}events`, (context) => {
    const from = Number(context.req.query('from'));
    if (!Number.isInteger(from) || from < 0) return context.text('"from" must be a count of events.', 400);
    const isLast = from + EVENTS_PER_BATCH >= events.length && (isTooLong || events.at(-1)?.type === 'end');
    if (isLast) onDelivered();
    const batch: LiveBatch = {
      events: events.slice(from, from + EVENTS_PER_BATCH),
      isTooLong: isTooLong && isLast,
      isLast,
    };
    // An idle connection would keep the server from closing.
    return context.body(JSON.stringify(batch), 200, { 'content-type': 'application/json', connection: 'close' });
  });
  const server = serve({ fetch: app.fetch, hostname: LOOPBACK, port: 0, overrideGlobalObjects: false }) as Server;
  await once(server, 'listening');

  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${base}`,
    onEvent(event) {
      if (events.length < MAX_EVENTS) events.push(event);
      else isTooLong = true;
    },
    delivered,
    async close() {
      // A browser opens spare connections that never carry a request; an answer under way gets this long to finish.
      const timer = setTimeout(() => server.closeAllConnections(), 1000);
      await once(server.close(), 'close');
      clearTimeout(timer);
    },
  };
}
