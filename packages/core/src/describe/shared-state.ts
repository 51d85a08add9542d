import { type Fact, JOB_FACT } from '../contracts/fact.ts';
import type { JobId } from '../contracts/json.ts';
import type { Intent, Message, Post, TeamGraphView, TeamTask } from '../contracts/message.ts';
import type { Request } from '../contracts/planner.ts';
import { isDescribed, THIS_TASK, withNames } from './described.ts';
import { shownOf } from './scope.ts';
import { describeIntents, joinParts, labelled, quote } from './text.ts';

const SHOWN_HISTORY_ENTRIES = 2;
const SHOWN_FACTS = 6;

/** The newest few, since the other sections hold what they come to. Those about jobs name ids that may be withheld. */
export function describeFacts(facts: readonly Fact[] = [], request: Request): string {
  const readable = isDescribed(request) ? facts.filter(({ kind }) => kind !== JOB_FACT) : facts;
  const newest = readable.toSorted((a, b) => b.step - a.step).slice(0, SHOWN_FACTS);
  const omitted = facts.length - newest.length;
  return joinParts('; ', [...newest.map(({ text }) => text), omitted > 0 && `${omitted} more`]);
}

function describeWords(text: string | undefined, intents: readonly Intent[] = [], data?: unknown): string {
  const phrases = describeIntents(intents.map(({ sinceSeconds: _, ...intent }) => intent));
  return joinParts(' ', [text && quote(text), phrases.length > 0 && `[${phrases.join('; ')}]`, JSON.stringify(data)]);
}

export function describeMessage(
  { from, kind, topic, text, intents = [], data, facts }: Message,
  request: Request,
): string {
  if (kind === 'notification') return `${from} notified you`;
  const news = facts?.length ? ` News: ${describeFacts(facts, request)}` : '';
  return `${from}${topic ? ` (${topic})` : ''}: ${describeWords(text, withNames(intents, request), data)}${news}`;
}

/** Its words alone: the assignments that still stand are listed with the claims. */
export function describeOrder({ from, text = '', sentSeconds }: Message, { agent }: Request): string {
  return `${from === agent ? 'You' : from} said at ${Math.round(sentSeconds)} s: ${quote(text)}`;
}

export function describePost({ author, step, text, intents = [] }: Post, request: Request): string {
  return `step ${step} ${author}: ${describeWords(text, withNames(intents, request))}`;
}

/** Of the standing intents, those that the task bears. */
export function intentsOn({ version }: TeamTask, standing: readonly Intent[]): Intent[] {
  return standing.filter((intent) => version.state.data?.intents?.includes(intent));
}

function describeCoverage(jobs: readonly JobId[], request: Request): string | undefined {
  const unfinished = jobs.filter((job) => request.observation.job(job));
  if (unfinished.length === 0) return jobs.length > 0 ? 'its jobs are done' : undefined;
  const shown = shownOf(unfinished, request);
  return labelled(
    'jobs',
    shown.length < unfinished.length ? [...shown, `${unfinished.length - shown.length} not listed`] : shown,
  );
}

function describeTask(task: TeamTask, standing: readonly Intent[], request: Request): string {
  const { id, version, evidence, after, lease, forkedFrom } = task;
  const { spec, state } = version;
  const note = describeWords(state.note, [], state.data?.detail);
  const jobs = isDescribed(request) ? [] : (spec.data?.jobs ?? []);
  const onItself = state.data?.intents?.filter(({ job, kind }) => job === THIS_TASK && kind !== 'release') ?? [];
  const intents = withNames([...new Set([...onItself, ...intentsOn(task, standing)])], request);
  const repeatsJob = jobs.length === 1 && request.observation.job(jobs[0] as JobId)?.goal === spec.goal;
  const parts = joinParts('; ', [
    describeWords(repeatsJob && shownOf(jobs, request).length > 0 ? '' : spec.goal, [], spec.data?.detail),
    spec.rule && `done when ${quote(spec.rule)}`,
    describeCoverage(jobs, request),
    ...describeIntents(intents),
    intents.length === 0 && !lease && 'nobody holds it',
    note && `note ${note}`,
    labelled('after', after),
    lease && `leased to ${lease.holder} until step ${lease.expiresAtStep}`,
    forkedFrom && `forked from ${forkedFrom}`,
    ...evidence.map(({ source, payload }) => `evidence from ${source} ${quote(payload)}`),
  ]);
  return `${id}: ${parts}`;
}

/** A line for each open task, then what is left out and what changed last. */
export function describeGraph(view: TeamGraphView, standing: readonly Intent[], request: Request): string[] {
  const { tasks, omittedTasks, closedTasks, history } = view;
  const changes = history.slice(-SHOWN_HISTORY_ENTRIES).map(({ author, op, tasks }) => `${author} ${op} ${tasks}`);
  const summary = joinParts(' ', [
    tasks.length === 0 && 'No open tasks.',
    omittedTasks > 0 && `${omittedTasks} more are open.`,
    closedTasks > 0 && `${closedTasks} closed.`,
    changes.length > 0 && `Last calls: ${changes.join('; ')}`,
  ]);
  return [...tasks.map((task) => describeTask(task, standing, request)), summary];
}
