import {
  type Agent,
  type AgentId,
  type Crew,
  candidatesFor,
  canStaff,
  cheapestCrew,
  crewAmong,
  type Draft,
  definePattern,
  type Intent,
  isInTime,
  type Job,
  membersOf,
  thingsOf,
} from '@teamgraph/core';
import { z } from 'zod';
import { assignmentOf } from '../blocks/jobs.ts';

/** The step at which the bidder would end the task. The earliest wins. */
type Bid = { readonly task: string; readonly endStep: number; readonly crew: Crew };
/** An agent's bids in the order in which it made them. Of two from one agent, the higher version holds. */
type Bundle = { readonly agent: AgentId; readonly version: number; readonly bids: readonly Bid[] };
type Bundles = Map<AgentId, Bundle>;

/** A ready job with those that follow it on its object. Where no team can do it alone, one of its roles. */
interface Task {
  readonly id: string;
  readonly job: Job;
  readonly role?: number;
}

function tasksOf({ observation, roster }: Agent): Task[] {
  return observation.jobs
    .filter(({ after }) => after.length === 0)
    .flatMap((job) => {
      const id = String(thingsOf(job));
      return roster.teams.some(({ robots }) => canStaff(robots, job))
        ? { id, job }
        : job.roles.map((_, role) => ({ id: `${id}/${role}`, job, role }));
    });
}

/** Whether another agent is known to have bid better. A tie goes to the lower index, and a bid long overdue has lapsed. */
function isOutbid(agent: Agent, bundles: Bundles, { task, endStep }: Bid): boolean {
  return agent.others.some(({ id, index }) => {
    const rival = bundles.get(id)?.bids.find((bid) => bid.task === task && !isOverdue(agent, bid));
    return rival && (rival.endStep - endStep || index - agent.index) < 0;
  });
}

function isOverdue({ step, briefing }: Agent, { endStep }: Bid): boolean {
  return step > endStep + 2 * briefing.idleSteps;
}

function bidFor(agent: Agent, draft: Draft, { id, job, role }: Task): Bid | undefined {
  const robots = agent.robots.filter(({ broken }) => !broken);
  const found =
    role === undefined
      ? crewAmong(draft, job, robots)
      : cheapestCrew(
          draft,
          job,
          job.roles.map((needed, at) => (at === role ? candidatesFor(needed, robots, job.heldBy) : [null])),
        );
  if (!found || (role === undefined && !isInTime(job, agent.step, found.cost))) return undefined;
  // Whoever has the object in hand cannot be outbid by a new bid.
  return {
    task: id,
    endStep: agent.step + (found.crew.some((robot) => job.heldBy?.includes(robot as string)) ? 0 : found.cost),
    crew: found.crew,
  };
}

function routeOf(agent: Agent, { job }: Task): Job[] {
  return assignmentOf(agent, job, agent).flatMap((intent) => agent.observation.job(intent.job) ?? []);
}

/** Phase 1. Keeps the bids up to the first that is outbid, and then adds the cheapest tasks that it would win. */
function buildBundle(agent: Agent, bundles: Bundles, tasks: readonly Task[], size: number): Bid[] {
  const draft = agent.observation.draft({ waits: agent.loop.waits });
  const bids: Bid[] = [];
  for (const background of [false, true]) {
    const open = new Map(
      tasks.filter(({ job }) => Boolean(job.background) === background).map((task) => [task.id, task]),
    );
    const limit = bids.length + size;
    const take = (bid: Bid): void => {
      const task = open.get(bid.task) as Task;
      for (const job of routeOf(agent, task)) if (draft.cost(job, bid.crew) < Infinity) draft.add(job, bid.crew);
      open.delete(bid.task);
      bids.push(bid);
    };
    for (const bid of bundles.get(agent.id)?.bids.filter(({ task }) => open.has(task)) ?? []) {
      const isBroken = agent.robots.some(({ id, broken }) => broken && bid.crew.includes(id));
      if (isBroken || isOverdue(agent, bid) || isOutbid(agent, bundles, bid)) break;
      if (draft.cost((open.get(bid.task) as Task).job, bid.crew) < Infinity) take(bid);
    }
    while (bids.length < limit) {
      const offers = [...open.values()]
        .flatMap((task) => bidFor(agent, draft, task) ?? [])
        .sort((a, b) => a.endStep - b.endStep);
      const best = offers.find((bid) => !isOutbid(agent, bundles, bid));
      if (!best) break;
      take(best);
    }
  }
  return bids;
}

/** Phase 2. Bundles are passed around and built again, until nobody has had anything new to say for a while. */
async function agree(agent: Agent, bundles: Bundles, size: number): Promise<void> {
  const { causes, changes } = agent.news;
  const quietSeconds = 0.001 + 4 * agent.network.delaySeconds;
  let mustTell =
    causes.some((cause) => cause !== 'message' && cause !== 'change') || changes.some(({ urgent }) => urgent);
  for (let heard = agent.read(); ; mustTell = false) {
    for (const bundle of heard.flatMap(({ data }) => data as Bundle[])) {
      if (bundle.version > (bundles.get(bundle.agent)?.version ?? 0)) bundles.set(bundle.agent, bundle);
    }
    const own = bundles.get(agent.id);
    const bids = buildBundle(agent, bundles, tasksOf(agent), size);
    const hasChanged = JSON.stringify(bids) !== JSON.stringify(own?.bids ?? []);
    if (hasChanged) bundles.set(agent.id, { agent: agent.id, version: (own?.version ?? 0) + 1, bids });
    if (hasChanged || mustTell) agent.send(agent.neighbours, { data: [...bundles.values()] }, { shown: false });
    const next = await agent.hear(agent.neighbours, { timeoutSeconds: quietSeconds });
    if (!next) return;
    heard = [next, ...agent.read()];
  }
}

/** The tasks that a bundle has won. Roles come in the listed order, or two partners might wait at different jobs. */
function wonIn(bundle: Bundle | undefined, tasks: readonly Task[]): (Task & Pick<Bid, 'crew'>)[] {
  const rank = ({ job, role }: Task): number =>
    job.background ? tasks.length : role === undefined ? -1 : tasks.findIndex((task) => task.job === job);
  const won =
    bundle?.bids.flatMap(({ task, crew }) => tasks.filter(({ id }) => id === task).map((it) => ({ ...it, crew }))) ??
    [];
  return won.sort((a, b) => rank(a) - rank(b));
}

/** Who brings which robots to a job whose roles were bid for one by one. */
function crewOf(job: Job, bundles: Bundles, tasks: readonly Task[]): Intent[] {
  return [...bundles.values()].flatMap((bundle) => {
    const robots = membersOf(wonIn(bundle, tasks).flatMap((task) => (task.job === job ? task.crew : [])));
    return robots.length > 0 ? { kind: 'assign', job: job.id, agent: bundle.agent, robots } : [];
  });
}

/** Choi, Brunet and How, IEEE Transactions on Robotics 25(4), 2009. */
export const cbba = definePattern({
  name: 'cbba',
  description: 'Agents build bundles of jobs by cost, and exchange winning bids until they agree',
  options: z.strictObject({ bundleSize: z.int().min(1).default(4).describe('Most tasks in one agent’s bundle') }),
  triggers: () => ({ jobDone: true }),
  memory: () => ({ bundles: new Map() as Bundles, planned: '' }),
  async turn(agent, { options, memory }) {
    await agree(agent, memory.bundles, options.bundleSize);
    const tasks = tasksOf(agent);
    const won = wonIn(memory.bundles.get(agent.id), tasks);
    const hasIdle = agent.robots.some(
      ({ id, actions }) => actions.length === 0 && won.some(({ crew }) => crew.includes(id)),
    );
    const isRoutine = !hasIdle && agent.news.causes.every((cause) => cause === 'message' || cause === 'job-done');
    const planned = String(won.map(({ id }) => id));
    if (planned === memory.planned && (won.length === 0 || isRoutine)) return [];
    memory.planned = planned;
    agent.adopt(won.flatMap(({ job, role }) => (role === undefined ? [] : crewOf(job, memory.bundles, tasks))));
    const focus = new Set(won.flatMap((task) => routeOf(agent, task).map(({ id }) => id)));
    return (await agent.decide({ focus: [...focus] })).plans;
  },
});
