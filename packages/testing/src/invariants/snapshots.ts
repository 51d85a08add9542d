import { isDeepStrictEqual } from 'node:util';
import { crewAmong, type Episode, type Planner, type Request, requestData } from '@teamgraph/core';
import { firstDifference, leadUp, record } from '../recording.ts';
import type { Finding, Invariant } from '../types.ts';

/** So that a check's cost does not grow with the mission. */
const MAX_REQUESTS = 12;
const MAX_DRAFTED_JOBS = 4;

/** The first part of the value that JSON would lose or change. */
function unplainPart(value: unknown, path: string, ancestors: readonly unknown[] = []): string | undefined {
  if (value === undefined || value === null || ['string', 'boolean'].includes(typeof value)) return undefined;
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : `${path} is ${value}`;
  if (ancestors.includes(value)) return `${path} contains itself`;
  if (typeof value !== 'object') return `${path} is a ${typeof value}`;
  const isPlain = Array.isArray(value) || Object.prototype.toString.call(value) === '[object Object]';
  if (!isPlain) return `${path} is a ${value.constructor.name}`;
  return Object.entries(value)
    .map(([key, inner]) => unplainPart(inner, `${path}.${key}`, [...ancestors, value]))
    .find(Boolean);
}

/** What the request's observation says, by member. Only a world that offers snapshots vouches for its services. */
function readingOf(request: Request): Record<string, unknown> {
  const { observation, robots } = request;
  const facts = { ...requestData(request).observation };
  if (!observation.snapshot) return facts;
  const draft = observation.draft({ waits: 'timed' });
  const actions = observation.jobs.slice(0, MAX_DRAFTED_JOBS).flatMap((job) => {
    const found = job.after.length === 0 ? crewAmong(draft, job, robots) : undefined;
    return found ? draft.add(job, found.crew) : [];
  });
  const plans = robots.map(({ id }) => ({
    robot: id,
    actions: actions.flatMap(({ robot, action }) => (robot === id ? action : [])),
  }));
  const { places } = observation;
  return structuredClone({
    ...facts,
    draft: actions,
    dryRun: observation.dryRun?.(plans),
    places: places?.ids.map((place) => places.lastSeenStep(place)),
  });
}

/** A request's facts are plain data, and it says the same however far the world has moved on. */
export const requestsHoldStill: Invariant = async (given) => {
  const maxSteps = Math.min(given.settings?.maxSteps ?? Infinity, 2 * given.task.briefing.idleSteps);
  const episode: Episode = { ...given, settings: { ...given.settings, worldStops: false, maxSteps } };
  const kept: { request: Request; reading: Record<string, unknown> }[] = [];
  let unplain: string | undefined;
  const keeper: Planner = {
    ...given.planner,
    readsAtOnce: false,
    plan(request, context) {
      const { observation, robots } = request;
      const facts = {
        jobs: observation.jobs,
        facts: observation.facts,
        robots: robots.map(({ id }) => observation.robot(id)),
      };
      if (kept.length < MAX_REQUESTS) unplain ??= unplainPart(facts, 'observation');
      if (kept.length < MAX_REQUESTS && !unplain) kept.push({ request, reading: readingOf(request) });
      return given.planner.plan(request, context);
    },
  };
  const recording = await record({ ...episode, planner: keeper });
  const finding = (code: string, message: string): Finding => ({ code, message, events: leadUp(recording.events) });
  if (unplain) return finding('BAD_OBSERVATION', `${unplain}, which does not survive JSON.`);
  for (const { request, reading } of kept) {
    const later = readingOf(request);
    const member = Object.keys(reading).find((key) => !isDeepStrictEqual(reading[key], later[key]));
    if (!member) continue;
    const message =
      `The request of ${request.agent} at step ${request.step} gave other ${member} once the world had moved on. ` +
      'What snapshot() returns must share nothing that the world changes later.';
    return finding('SNAPSHOT_MOVES', message);
  }
  const difference = firstDifference(await record(episode), recording);
  const message =
    'The episode went otherwise when the planner was given snapshots. A snapshot must equal its observation.';
  return difference && { code: 'SNAPSHOT_DIFFERS', message, ...difference };
};
