import {
  type Agent,
  canAnyFill,
  canStaff,
  createRandom,
  crewAmong,
  definePattern,
  type Intent,
  type Job,
  type JobId,
  type Robot,
  type Team,
  thingsOf,
} from '@teamgraph/core';

const MAX_JOBS_PER_ROBOT = 12;
/** An agent with nothing to do looks this often in each idle time whether its work is ready. A look calls no planner. */
const LOOKS_PER_IDLE_TIME = 60;

interface Memory {
  /** Whose each job is: one whole team's robots, or a crew out of several teams. */
  readonly owners: Map<JobId, readonly Robot[]>;
  readonly lastOwners: Map<string, readonly Robot[]>;
  /** Teams, and single robots, with the one whose turn it is first. */
  queues?: Readonly<Record<'teams' | 'robots', Set<readonly Robot[]>>>;
  lastCall: { readonly focus: string; readonly step: number };
  blockedSinceStep: number | undefined;
}

type Choose = (
  queue: Set<readonly Robot[]>,
  fits: (robots: readonly Robot[]) => boolean,
) => readonly Robot[] | undefined;

const inTurn: Choose = (queue, fits) => {
  for (const robots of queue) {
    if (!fits(robots)) continue;
    queue.delete(robots);
    queue.add(robots);
    return robots;
  }
  return undefined;
};

/** For jobs that agents may come to know in different orders. */
function byLot(thing: string): Choose {
  return (queue, fits) => {
    const fitting = [...queue].filter(fits).sort((a, b) => (String(a[0]?.id) < String(b[0]?.id) ? -1 : 1));
    return fitting[createRandom(0, thing).integer(fitting.length)];
  };
}

/** A robot for each role, out of several teams. */
function mixedCrew(job: Job, queue: Set<readonly Robot[]>, choose: Choose): Robot[] {
  const crew: Robot[] = [];
  for (const role of job.roles) {
    if (job.sharedRoles && canAnyFill(crew, role)) continue;
    crew.push(
      ...(choose(queue, (robots) => canAnyFill(robots, role) && !robots.some((robot) => crew.includes(robot))) ?? []),
    );
  }
  return crew;
}

/**
 * The rule, which every agent works out alike. Jobs on one object stay together. Those known at the start are dealt out
 * in turn, one that was announced to this agent is its own, and the rest go by a draw on their names.
 */
function split(agent: Agent, memory: Memory): void {
  const { observation, roster, news, group, loop } = agent;
  const { owners, lastOwners } = memory;
  const jobs = observation.jobs.filter(({ id }) => !owners.has(id));
  if (jobs.length === 0) return;
  const teams = group.map(({ robots }) => robots);
  memory.queues ??= { teams: new Set(teams), robots: new Set(teams.flat().map((robot) => [robot])) };
  const own = (roster.team(agent.id) as Team).robots;
  const announced = new Set(observation.facts?.flatMap(({ subject, value }) => (value === 'open' ? subject : [])));
  const draft = observation.draft({ waits: loop.waits });
  for (const job of jobs) {
    const [thing = job.id] = thingsOf(job);
    const choose = news.causes.includes('start') && !announced.has(job.id) ? inTurn : byLot(thing);
    const hasTypes = (robots: readonly Robot[]): boolean => canStaff(robots, job);
    // Types are not all: an arm may be fixed where it cannot reach the job.
    const isAble = (robots: readonly Robot[]): boolean => crewAmong(draft, job, robots, []) !== undefined;
    const kept = lastOwners.get(thing) ?? (announced.has(job.id) ? own : undefined);
    const robots =
      (kept && isAble(kept) ? kept : undefined) ??
      choose(memory.queues.teams, isAble) ??
      choose(memory.queues.teams, hasTypes) ??
      mixedCrew(job, memory.queues.robots, choose);
    owners.set(job.id, robots);
    lastOwners.set(thing, robots);
  }
}

/** For a crew out of several teams, who is to bring which robots. */
function crewIntents({ roster }: Agent, job: JobId, robots: readonly Robot[]): Intent[] {
  const teams = [...new Set(robots.map(({ team }) => roster.teams[team] as Team))];
  const idsIn = ({ index }: Team): string[] => robots.filter(({ team }) => team === index).map(({ id }) => id);
  return teams.length < 2 ? [] : teams.map((team) => ({ kind: 'assign', job, agent: team.agent, robots: idsIn(team) }));
}

/**
 * The agent's jobs that need no word from another team. Once it has had none for an idle time, it also takes on the
 * predecessors that it waits for, since those may be abandoned, or done without its knowing.
 */
function shareOf(agent: Agent, memory: Memory): Job[] {
  const { observation, robots, step, briefing, loop } = agent;
  const isOwn = ({ id }: Job): boolean => memory.owners.get(id)?.some(({ team }) => team === robots[0]?.team) ?? false;
  const { waitsForPredecessors } = observation.draft({ waits: loop.waits });
  const doable = new Map<JobId, Job>();
  const own = observation.jobs.filter((job) => isOwn(job) && !job.background);
  for (const job of own) if (waitsForPredecessors || job.after.every((id) => doable.has(id))) doable.set(job.id, job);
  memory.blockedSinceStep = doable.size === 0 && own.length > 0 ? (memory.blockedSinceStep ?? step) : undefined;
  if (step - (memory.blockedSinceStep ?? step) >= briefing.idleSteps) {
    const awaited = new Set(own.slice(0, 1));
    for (const { after } of awaited) for (const id of after) awaited.add(observation.job(id) as Job);
    for (const job of awaited) if (job.after.length === 0) doable.set(job.id, job);
  }
  return [...doable.values(), ...observation.jobs.filter((job) => job.background && isOwn(job))];
}

export const convention = definePattern({
  name: 'convention',
  description: 'The work is split by a rule fixed in advance, each agent plans its share, and nothing is sent',
  links: false,
  loop: { planLength: 'unlimited', replan: 'job', waits: 'until', precheck: true },
  memory: (): Memory => ({
    owners: new Map(),
    lastOwners: new Map(),
    lastCall: { focus: '', step: 0 },
    blockedSinceStep: undefined,
  }),
  async turn(agent, { memory }) {
    const { briefing, news, robots, step } = agent;
    split(agent, memory);
    const focus = shareOf(agent, memory)
      .slice(0, MAX_JOBS_PER_ROBOT * robots.length)
      .map(({ id }) => id);
    const isSame = String(focus) === memory.lastCall.focus && step - memory.lastCall.step < briefing.idleSteps / 4;
    agent.sleep(briefing.idleSteps / LOOKS_PER_IDLE_TIME);
    if (focus.length === 0 || (isSame && news.causes.every((cause) => cause === 'idle'))) return [];
    memory.lastCall = { focus: String(focus), step };
    agent.adopt(focus.flatMap((job) => crewIntents(agent, job, memory.owners.get(job) ?? [])));
    const { plans } = await agent.decide({ focus });
    return plans;
  },
});
