import { type Action, canFill, type Job, parseTerm, signatureOf, unknownName } from '@teamgraph/core';
import { DirectedGraph } from 'graphology';
import { topologicalSort, willCreateCycle } from 'graphology-dag';
import { ANY_ROBOT, type OrchestratorAnswer } from './answer.ts';
import type { Situation, StandingOrders } from './situation.ts';
import { reviewStandingOrders } from './standing-orders.ts';
import { isHeld, type Subtask, type Terms } from './subtasks.ts';

export interface NewSubtask {
  /** The planner's own id for it. */
  readonly label: string;
  readonly job: Job;
  readonly action?: Action;
  /** Labels of earlier new subtasks, and ids of open ones. */
  readonly after: readonly string[];
  readonly terms: Terms;
}

/** The valid part of an answer, and the reasons against the rest. */
export interface Review {
  readonly orders: StandingOrders;
  readonly cancelled: readonly Subtask[];
  /** Prerequisites first. */
  readonly added: readonly NewSubtask[];
  /** New terms for the open subtasks that the answer repeats. */
  readonly amended: ReadonlyMap<Subtask, Terms>;
  readonly problems: readonly string[];
}

function readTask(
  task: string,
  { observation, primitives, jobs }: Situation,
): Pick<NewSubtask, 'job' | 'action'> | string {
  const listed = observation.job(task);
  if (listed) return { job: listed };
  if (!task.includes('('))
    return unknownName(
      'job',
      task,
      jobs.map(({ id }) => id),
    );
  const term = parseTerm(
    task,
    primitives.map((primitive) => signatureOf(primitive)),
    'primitive',
  );
  if (typeof term === 'string') return term;
  const action = { do: term.name, ...term.values };
  const job = observation.jobFor?.(action) ?? 'there are no primitives here';
  return typeof job === 'string' ? job : { job, action };
}

function readTerms(
  { by = ANY_ROBOT, priority = 0 }: OrchestratorAnswer['subtasks'][number],
  job: Job,
  { robots }: Situation,
): Terms | string {
  if (by === ANY_ROBOT) return { by: undefined, priority };
  const named = [...robots.values()].filter(({ id, type }) => by === id || by === type);
  if (named.length === 0) {
    const types = new Set(Array.from(robots.values(), ({ type }) => type));
    return unknownName('robot or type', by, [ANY_ROBOT, ...types, ...robots.keys()]);
  }
  const fits = named.some((robot) => !robot.broken && job.roles.some((role) => canFill(robot, role)));
  return fits ? { by, priority } : `${by} cannot do ${job.id}`;
}

function reviewCancellations(
  { cancel }: OrchestratorAnswer,
  { subtasks: { open, byJob } }: Situation,
  problems: string[],
): Subtask[] {
  return cancel.flatMap((id) => {
    const subtask = open.get(id) ?? byJob.get(id);
    if (!subtask) problems.push(`cancel: ${unknownName('open subtask', id, [...open.keys()])}`);
    else if (isHeld(subtask)) problems.push(`cancel: ${subtask.crew?.join(', ')} must finish ${id}`);
    else return [subtask];
    return [];
  });
}

function reviewSubtasks(
  answer: OrchestratorAnswer,
  situation: Situation,
  cancelled: readonly Subtask[],
  amended: Map<Subtask, Terms>,
  problems: string[],
): NewSubtask[] {
  if (answer.subtasks.length === 0) return [];
  const { open, byJob } = situation.subtasks;
  const ifKept = (subtask: Subtask | undefined): Subtask | undefined =>
    subtask && !cancelled.includes(subtask) ? subtask : undefined;
  const labelOfJob = new Map<string, string>();
  const meanings = new Map<string, string>();
  /** What a name stands for. A subtask that repeats an open or an earlier one is only another name for it. */
  const meaningOf = (name: string): string | undefined => meanings.get(name) ?? ifKept(open.get(name))?.id;
  const fresh: NewSubtask[] = [];
  const labels = new Set<string>();
  const rejected = new Set<string>();
  const reject = (label: string, reason: string): void => {
    rejected.add(label);
    problems.push(`subtask ${label}: ${reason}`);
  };

  for (const entry of answer.subtasks) {
    const { id: label, task, after } = entry;
    const read = readTask(task.trim(), situation);
    const repeated = typeof read === 'string' ? undefined : ifKept(byJob.get(read.job.id));
    const same = typeof read === 'string' ? undefined : (repeated?.id ?? labelOfJob.get(read.job.id));
    if (labels.has(label) || (meaningOf(label) !== undefined && same !== label))
      problems.push(`subtask ${label}: that id is taken`);
    else if (typeof read === 'string') reject(label, read);
    else {
      const terms = readTerms(entry, read.job, situation);
      if (typeof terms === 'string') {
        reject(label, terms);
        continue;
      }
      meanings.set(label, same ?? label);
      labelOfJob.set(read.job.id, same ?? label);
      if (repeated) amended.set(repeated, terms);
      if (same === undefined) fresh.push({ label, ...read, after, terms });
    }
    labels.add(label);
  }
  if (fresh.every(({ after }) => after.length === 0)) return fresh;

  const graph = new DirectedGraph<NewSubtask>();
  for (const subtask of fresh) graph.addNode(subtask.label, subtask);
  graph.forEachNode((label, { after }) => {
    for (const name of after) {
      const first = meaningOf(name);
      if (first === undefined)
        reject(label, `it comes after "${name}", which is ${rejected.has(name) ? 'rejected' : 'not defined'}`);
      else if (!graph.hasNode(first)) continue;
      else if (willCreateCycle(graph, first, label)) reject(label, `coming after ${name} makes a cycle`);
      else graph.mergeEdge(first, label);
    }
  });
  return topologicalSort(graph).flatMap((label) => {
    const subtask = graph.getNodeAttributes(label);
    const after = subtask.after.map((name) => meanings.get(name) ?? name);
    const broken = after.find((first) => rejected.has(first));
    if (broken !== undefined && !rejected.has(label)) reject(label, `it comes after "${broken}", which is rejected`);
    return rejected.has(label) ? [] : [{ ...subtask, after }];
  });
}

export function review(answer: OrchestratorAnswer, situation: Situation): Review {
  const problems: string[] = [];
  const orders = reviewStandingOrders(answer, situation, problems);
  const cancelled = reviewCancellations(answer, situation, problems);
  const amended = new Map<Subtask, Terms>();
  const added = reviewSubtasks(answer, situation, cancelled, amended, problems);
  return { orders, cancelled, added, amended, problems };
}
