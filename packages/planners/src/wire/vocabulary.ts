import {
  canTakePlan,
  isAtJobLevel,
  isDescribed,
  JOB_DONE,
  namesOf,
  type Request,
  type RobotState,
  type Signature,
  scopeOf,
  signatureOf,
  THIS_TASK,
  WAIT_UNTIL,
} from '@teamgraph/core';

/** What a reply may call a piece of work: a job's id or, where the mission is described in words, an object. */
export function workNames(request: Request): string[] {
  return namesOf(
    scopeOf(request).jobs.map(({ id }) => id),
    request,
  );
}

/** The key under which a plan lists its work. */
export function workKey(request: Request): 'jobs' | 'objects' {
  return isDescribed(request) ? 'objects' : 'jobs';
}

/** The robots that may be given a plan of actions. */
export function plannedRobots(request: Request): readonly RobotState[] {
  return request.wants.plans && !isAtJobLevel(request) ? request.robots.filter(canTakePlan) : [];
}

/** The robots that a reply at the level of jobs may stop. */
export function busyRobots({ robots }: Request): string[] {
  return robots.filter((robot) => robot.actions.length > 0 && canTakePlan(robot)).map(({ id }) => id);
}

function idParameter(name: string, choices: readonly string[]): Signature['parameters'][number] {
  return { name, kind: 'id', choices };
}

function waitUntilSignatures(request: Request): Signature[] {
  const jobs = new Set(scopeOf(request).jobs.flatMap(({ id, after }) => [...after, id]));
  const robots = request.roster.teams.flatMap((team) => team.robots.map(({ id }) => id));
  const form = (conditions: string[], targets: string[]): Signature => ({
    name: WAIT_UNTIL,
    parameters: [idParameter('condition', conditions), idParameter('target', targets)],
  });
  const conditions = Object.keys(request.briefing.conditions ?? {});
  return [
    ...(isDescribed(request) ? [] : [form([JOB_DONE], [...jobs])]),
    ...(conditions.length > 0 ? [form(conditions, robots)] : []),
  ];
}

/** What this robot may be told to do, with the ids that it may name. */
export function actionSignatures(request: Request, robot: RobotState): Signature[] {
  const { actions, observation } = request;
  const { focus } = scopeOf(request);
  return actions
    .filter(({ robotTypes }) => robotTypes?.includes(robot.type) ?? true)
    .flatMap((action) => {
      if (action.name === WAIT_UNTIL) return waitUntilSignatures(request);
      return signatureOf(action, (argument) => observation.choices?.(robot.id, action.name, argument, focus));
    });
}

/** The standing orders that a reply at the level of jobs may give to all its robots. */
export function standingOrderSignatures(request: Request): Signature[] {
  const [robot] = request.robots;
  const names = request.actions.flatMap(({ name, isStandingOrder }) => (isStandingOrder ? name : []));
  return robot && names.length > 0 ? actionSignatures(request, robot).filter(({ name }) => names.includes(name)) : [];
}

export function intentSignatures(request: Request, isOnTask = false): Signature[] {
  const job = isDescribed(request)
    ? idParameter('object', [...workNames(request), ...(isOnTask ? [THIS_TASK] : [])])
    : idParameter('job', workNames(request));
  const assignees = request.wants.assign ?? [];
  const agent = idParameter('agent', [...new Set([...assignees, request.agent])]);
  return [
    { name: 'claim', parameters: [job] },
    { name: 'release', parameters: [job] },
    ...(assignees.length > 0 ? [{ name: 'assign', parameters: [job, agent] }] : []),
  ];
}

export const MAX_GRAPH_CALLS = 6;

/** The graph calls by what they take beside their tasks, so that a model is asked for nothing that is not used. */
export const GRAPH_CALLS = {
  withJobs: ['open', 'edit', 'split', 'join'],
  withText: ['update', 'attach'],
  bare: ['close', 'depend'],
};

/** What a model calls the n-th task that it makes in one decision, from 1. */
export function newTaskId(number: number): string {
  return `new${number}`;
}

/** `madeTasks` is how many tasks the decision's earlier rounds made. */
export function graphSignatures({ graph }: Request, madeTasks: number): Signature[] {
  const newTasks = Array.from({ length: madeTasks + MAX_GRAPH_CALLS - 1 }, (_, index) => newTaskId(index + 1));
  const task = idParameter('task', [...(graph?.tasks ?? []).map(({ id }) => id), ...newTasks]);
  return [
    { name: 'open', parameters: [] },
    ...['edit', 'update', 'split', 'close', 'attach'].map((name) => ({ name, parameters: [task] })),
    ...['join', 'depend'].map((name) => ({ name, parameters: [task, { ...task, name: 'other' }] })),
  ];
}
