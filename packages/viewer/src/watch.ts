import { setTimeout as sleep } from 'node:timers/promises';
import { type EpisodeIdentity, TRACE_FORMAT, type TraceEvent } from '@teamgraph/core';
import { Hono } from 'hono';
import { type LiveBatch, MAX_EVENTS, type ReplayPayload } from './episode/payload.ts';
import { type PageServer, servePage } from './loopback.ts';
import { Page } from './pages.ts';

const EVENTS_PER_BATCH = 5000;
/** The server does the waiting, since a browser slows the timers of a tab in the background. */
const POLL_MS = 300;
/** How long a page that has not got the end may stay away before it is given up. */
const ABSENCE_MS = 5000;

/** Serves the replay page for an episode that is still running. */
export interface LiveView extends PageServer {
  /** Give it every event, as an episode's `onEvent`, with `fullTrace` on. */
  onEvent(event: TraceEvent): void;
  /** Resolves once a page has been given the episode's end, and no other is waiting for it. */
  readonly delivered: Promise<void>;
}

/** The pages that are following an episode. */
class Followers {
  readonly #pages = new Set<string>();
  #hasGivenEnd = false;
  #timer?: NodeJS.Timeout;
  #resolve = (): void => {};
  readonly satisfied = new Promise<void>((resolve) => {
    this.#resolve = resolve;
  });

  served(page: string | undefined, isLast: boolean): void {
    if (page) this.#pages.add(page);
    this.#hasGivenEnd ||= isLast;
    this.#review();
  }

  left(page: string | undefined): void {
    this.#pages.delete(page ?? '');
    this.#review();
  }

  #review(): void {
    if (!this.#hasGivenEnd) return;
    clearTimeout(this.#timer);
    if (this.#pages.size === 0) this.#resolve();
    else this.#timer = setTimeout(this.#resolve, ABSENCE_MS).unref();
  }
}

export async function serveLiveView(episode: EpisodeIdentity): Promise<LiveView> {
  // Alone among the pages, this one may talk to a server: its own.
  const payload: ReplayPayload = { live: { ...episode, type: 'header', format: TRACE_FORMAT } };
  const html = new Page('replay').html(payload).replace("connect-src 'none'", "connect-src 'self'");
  const events: TraceEvent[] = [];
  const followers = new Followers();
  let isTooLong = false;
  const isOver = (): boolean => isTooLong || events.at(-1)?.type === 'end';

  const routes = new Hono();
  routes.get('/events', async (context) => {
    const from = Number(context.req.query('from'));
    if (!Number.isInteger(from) || from < 0) return context.text('"from" must be a count of events.', 400);
    if (from >= events.length && !isOver()) await sleep(POLL_MS);
    const isLast = from + EVENTS_PER_BATCH >= events.length && isOver();
    followers.served(context.req.query('page'), isLast);
    const batch: LiveBatch = {
      events: events.slice(from, from + EVENTS_PER_BATCH),
      isTooLong: isTooLong && isLast,
      isLast,
    };
    // An idle connection would keep the server from closing.
    return context.body(JSON.stringify(batch), 200, { 'content-type': 'application/json', connection: 'close' });
  });
  routes.post('/leave', (context) => {
    followers.left(context.req.query('page'));
    return context.body(null, 204, { connection: 'close' });
  });
  return {
    ...(await servePage(html, routes)),
    onEvent(event) {
      if (events.length < MAX_EVENTS) events.push(event);
      else isTooLong = true;
    },
    delivered: followers.satisfied,
  };
}
