// Where in a request each slip can happen. The surrogate draws its slips there, and calibration looks for them there.
import {
  type Action,
  canFill,
  describeRequest,
  type Intent,
  type Job,
  type JobId,
  type Observation,
  type Random,
  type Request,
  type Robot,
  thingsOf,
  WAIT,
  WAIT_UNTIL,
  wait,
} from '@teamgraph/core';

/** Jobs whose costs are within this share of each other are nearly equal. */
const NEAR_EQUAL_SHARE = 0.2;

/** The length of what changes from request to request. A board and a graph count by the same measure. */
export function thousandsOfCharactersShown(request: Request): number {
  return describeRequest(request).reduce((sum, { text }) => sum + text.length, 0) / 1000;
}

/** What others have said, in the pieces that are overlooked together: one agent's claims, or its assignments. */
export function statementsIn({ agent, intents, wants }: Request): Intent[][] {
  const statements = new Map<string, Intent[]>();
  for (const intent of intents) {
    const isOwn = intent.kind === 'assign' ? wants.assign !== undefined : intent.agent === agent;
    const key = `${intent.kind} ${intent.agent}`;
    if (!isOwn) statements.set(key, [...(statements.get(key) ?? []), intent]);
  }
  return [...statements.values()];
}

export function overlooking(request: Request, missed: readonly Intent[]): Request {
  return { ...request, intents: request.intents.filter((intent) => !missed.includes(intent)) };
}

/** An object whose members are those of `target`, but for some. */
function withMembers<Target extends object>(target: Target, members: Partial<Target>): Target {
  return new Proxy(target, {
    get(_, name) {
      const member = Reflect.get(name in members ? members : target, name);
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
}

/** The request with each job's cost a little off, so that the cheapest is a random one of the nearly equal. */
export function withBlurredCosts(request: Request, random: Random): Request {
  const factors = new Map<JobId, number>();
  const factorOf = ({ id }: Job): number => {
    if (!factors.has(id)) factors.set(id, 1 - NEAR_EQUAL_SHARE * (random.next() - 0.5));
    return factors.get(id) as number;
  };
  const draft: Observation['draft'] = (options) => {
    const exact = request.observation.draft(options);
    return withMembers(exact, { cost: (job, crew) => exact.cost(job, crew) * factorOf(job) });
  };
  return { ...request, observation: withMembers(request.observation, { draft }) };
}

/** Its own robots, and those of the agents that it may give jobs to. */
export function robotsPlannedFor({ robots, roster, wants }: Request): Robot[] {
  const followers = (wants.assign ?? []).flatMap((agent) => roster.team(agent)?.robots ?? []);
  return [...robots, ...followers.filter(({ id }) => !robots.some((robot) => robot.id === id))];
}

export function isUnfit(robot: Robot, { roles }: Job): boolean {
  return !roles.some((role) => canFill(robot, role));
}

export function canSpeak({ wants, graph, posts }: Request): boolean {
  return wants.message !== undefined || graph !== undefined || posts !== undefined;
}

/** What the jobs with these ids use. */
export function thingsOfJobs({ observation }: Request, ids: readonly JobId[]): Set<string> {
  return new Set(ids.flatMap((id) => observation.job(id) ?? []).flatMap(thingsOf));
}

/** The ready jobs that nobody is known to have, and that the decision neither works on nor assigns. */
export function jobsLeftAlone(request: Request, dealtWith: readonly JobId[]): Job[] {
  const { observation, intents, robots } = request;
  const taken = thingsOfJobs(request, [
    ...dealtWith,
    ...intents.map(({ job }) => job),
    ...robots.flatMap(({ jobs }) => jobs),
  ]);
  const isReady = ({ after, background }: Job): boolean => after.length === 0 && !background;
  return observation.jobs.filter((job) => isReady(job) && !thingsOf(job).some((thing) => taken.has(thing)));
}

/** An action, with the steps of timed waiting before it. A plan that ends in a wait has a last move with no action. */
export interface Move {
  readonly waitSteps: number;
  readonly action?: Action;
}

export function movesOf(actions: readonly Action[]): Move[] {
  const moves: Move[] = [];
  let waitSteps = 0;
  for (const action of actions) {
    if (action.do === WAIT) waitSteps += Number(action.steps);
    else {
      moves.push({ waitSteps, action });
      waitSteps = 0;
    }
  }
  return waitSteps > 0 ? [...moves, { waitSteps }] : moves;
}

export function actionsOf(moves: readonly Move[]): Action[] {
  return moves.flatMap(({ waitSteps, action }) => [
    ...(waitSteps > 0 ? [wait(waitSteps)] : []),
    ...(action ? [action] : []),
  ]);
}

export function longestWait({ actions }: Request): number {
  const steps = actions.find(({ name }) => name === WAIT)?.arguments.steps;
  return steps?.kind === 'integer' ? steps.max : 0;
}

/** The same action with each other target that the robot may name. */
export function wrongFormsOf(action: Action, robot: string, { actions, observation, focus }: Request): Action[] {
  const definition = action.do === WAIT_UNTIL ? undefined : actions.find(({ name }) => name === action.do);
  const [argument] = Object.entries(definition?.arguments ?? {}).find(([, { kind }]) => kind === 'id') ?? [];
  if (argument === undefined) return [];
  const targets = observation.choices?.(robot, action.do, argument, focus) ?? [];
  return targets.filter((target) => target !== action[argument]).map((target) => ({ ...action, [argument]: target }));
}
