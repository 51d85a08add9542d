import {
  canStaff,
  formatAction,
  type Job,
  type Protocol,
  type Random,
  type RobotId,
  type RobotState,
} from '@teamgraph/core';
import { pairByCost } from '../blocks/assignment.ts';
import type { OrchestratorAnswer } from './answer.ts';
import { agesOf, canSweep, type Situation } from './situation.ts';

const MAX_ROUTE_PLACES = 40;
/** A robot leaves its protocol for a job that it would finish in at most this share of another robot's time. */
const CLEARLY_QUICKER = 0.75;
/** The rest have to keep looking: with more away, fewer people are found. */
const MAX_LENT_SHARE = 1 / 3;

function unobserved({ observation: { places } }: Situation): string[] {
  return places?.ids.filter((place) => places.lastSeenStep(place) === null) ?? [];
}

/** For the new jobs at which a delegated robot is clearly quicker than the others: that robot. */
function loans(situation: Situation, fresh: readonly Job[], delegated: ReadonlySet<RobotId>): Map<Job, RobotId> {
  const { observation, options, robots, subtasks } = situation;
  const current = subtasks.unblocked.filter(({ isStale }) => !isStale);
  const lent = current.filter(({ by = '' }) => delegated.has(by)).length;
  const spare = Math.floor(delegated.size * MAX_LENT_SHARE) - lent;
  if (options.recall || spare <= 0 || fresh.length === 0) return new Map();
  const busy = new Set(current.flatMap(({ crew = [] }) => crew));
  const draft = observation.draft({ waits: 'until' });
  const pairs = pairByCost(
    fresh.filter(({ roles, after }) => roles.length === 1 && after.length === 0),
    [...robots.values()].filter(({ id, broken, outOfContact }) => !broken && !outOfContact && !busy.has(id)),
    (job, robot) =>
      canStaff([robot], job)
        ? draft.cost(job, [robot.id]) / (delegated.has(robot.id) ? CLEARLY_QUICKER : 1)
        : undefined,
  );
  return new Map(pairs.flatMap(([job, { id }]) => (delegated.has(id) ? [[job, id] as const] : [])).slice(0, spare));
}

/** Every robot that fits a protocol, but for the types that a listed job cannot do without. */
function delegations(situation: Situation): OrchestratorAnswer['delegations'] {
  const { protocols, robots, jobs, options } = situation;
  // Without ages, a map that has been seen once looks finished.
  if (!options.staleness && unobserved(situation).length === 0) return [];
  const protocolFor = (robot: RobotState): Protocol | undefined =>
    protocols.find((protocol) => protocol.fits?.(situation.capabilitiesOf(robot)) ?? true);
  const working = [...robots.values()].filter(({ broken }) => !broken);
  const staying = new Set(working.filter((robot) => !protocolFor(robot)).map(({ type }) => type));
  const roles = options.recall ? [] : [...new Set(jobs.map((job) => job.roles))].flat();
  const needed = new Set(
    roles.flatMap(({ robotTypes }) => (robotTypes.some((type) => staying.has(type)) ? [] : robotTypes)),
  );
  return protocols.map((protocol) => ({
    protocol: protocol.name,
    robots: working.filter((robot) => !needed.has(robot.type) && protocolFor(robot) === protocol).map(({ id }) => id),
  }));
}

/** What is unobserved; else the staler half, if ages are shown; else everything, if the explorers have just asked. */
function placesToSee(situation: Situation): readonly string[] {
  const { observation, options, routesEnded, step } = situation;
  const { places } = observation;
  const unseen = unobserved(situation);
  if (!places || unseen.length > 0) return unseen;
  if (!options.staleness) return routesEnded ? places.ids : [];
  const staler = new Set(
    agesOf(places, step)
      .slice(0, Math.ceil(places.ids.length / 2))
      .map(({ place }) => place),
  );
  return places.ids.filter((place) => staler.has(place));
}

/** Exploration routes, one for each robot that can take one, where no protocol covers the map. */
function routes(situation: Situation): string[] {
  const { observation, protocols, subtasks, robots } = situation;
  if (protocols.length > 0 || !canSweep(observation)) return [];
  if (subtasks.unblocked.some(({ job, crew }) => job.background && crew)) return [];
  const places = placesToSee(situation);
  const probe = places.length > 0 && observation.places?.sweep?.(places.slice(0, 1));
  const job = probe && observation.jobFor?.(probe);
  if (typeof job !== 'object') return [];
  const explorers = [...robots.values()].filter((robot) => !robot.broken && canStaff([robot], job));
  if (explorers.length === 0) return [];
  const length = Math.min(MAX_ROUTE_PLACES, Math.ceil(places.length / explorers.length));
  return Array.from({ length: Math.ceil(places.length / length) }, (_, index) =>
    formatAction(observation.places?.sweep?.(places.slice(index * length, (index + 1) * length)) ?? { do: '' }),
  );
}

/** The rule-based planner's answer. It reads neither the mission nor the history. */
export function answerByRule(situation: Situation): OrchestratorAnswer {
  const { byJob, unblocked } = situation.subtasks;
  const idOfJob = new Map<string, string>();
  const subtasks: OrchestratorAnswer['subtasks'] = [];
  const add = (task: string, after: readonly string[], by?: RobotId): void => {
    const id = `t${subtasks.length + 1}`;
    subtasks.push({
      id,
      task,
      after: after.flatMap((job) => byJob.get(job)?.id ?? idOfJob.get(job) ?? []),
      ...(by && { by }),
    });
    idOfJob.set(task, id);
  };
  const delegated = delegations(situation).filter(({ robots }) => robots.length > 0);
  const fresh = situation.jobs.filter(({ id }) => !byJob.has(id));
  const lent = loans(situation, fresh, new Set(delegated.flatMap(({ robots }) => robots)));
  for (const job of fresh) add(job.id, job.after, lent.get(job));
  for (const route of routes(situation)) add(route, []);
  const cancel = unblocked.filter(({ isStale }) => isStale).map(({ id }) => id);
  const reasoning = `${subtasks.length} to start, ${cancel.length} outdated, ${delegated.flatMap(({ robots }) => robots).length} robots on protocols.`;
  return { reasoning, delegations: delegated, subtasks, cancel };
}

/** Each new subtask brings a slip with the chance `rate`: it is forgotten, or mistyped so that validation refuses it. */
export function withSlips(answer: OrchestratorAnswer, rate: number, random: Random): OrchestratorAnswer {
  if (rate === 0) return answer;
  const subtasks = answer.subtasks.flatMap((subtask) => {
    if (random.next() >= rate) return [subtask];
    return random.pick([[], [{ ...subtask, task: subtask.task.slice(1) }]]);
  });
  return { ...answer, subtasks };
}
