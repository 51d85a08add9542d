import type { Intent, Job, JobId, Request, TeamGraphCall, TeamGraphView, TeamTask } from '@teamgraph/core';
import { versionsMadeBy } from '@teamgraph/task-graph';
import { threadFrom } from './job-order.ts';
import { sharesThings } from './stakes.ts';
import { isSameStatement } from './wording.ts';

/** A task in the view that names jobs. */
interface Listed {
  readonly task: TeamTask;
  readonly unfinished: readonly JobId[];
  /** Its intents on unfinished jobs. */
  readonly intents: readonly Intent[];
  readonly hasIntents: boolean;
  readonly isOwn: boolean;
}

type Part = Pick<Extract<TeamGraphCall, { op: 'join' }>, 'spec' | 'state'>;

/** Brings the shared graph in line with what the agent has done and means to do. */
class GraphKeeper {
  readonly calls: TeamGraphCall[] = [];
  readonly #request: Request;
  readonly #listed: Listed[] = [];
  readonly #handled = new Set<Listed>();
  #versionsMade = 0;

  constructor(request: Request, view: TeamGraphView) {
    const { agent, observation } = request;
    this.#request = request;
    for (const task of view.tasks) {
      const { spec, state, author } = task.version;
      // A keyed or leased task is in a pattern's own keeping.
      if (!spec.data?.jobs?.length || task.key !== undefined || task.lease) continue;
      const all = state.data?.intents ?? [];
      const unfinished = spec.data.jobs.filter((job) => observation.job(job));
      const intents = all.filter(({ job }) => unfinished.includes(job));
      this.#listed.push({ task, unfinished, intents, hasIntents: all.length > 0, isOwn: author === agent });
    }
  }

  /** The assignments that the agent wrote into the graph earlier, and that still stand. */
  get ownAssignments(): Intent[] {
    const assignments: Intent[] = [];
    for (const { isOwn, intents } of this.#listed)
      if (isOwn) assignments.push(...intents.filter(({ kind }) => kind === 'assign'));
    return assignments;
  }

  reportAndClose(): void {
    for (const listed of this.#listed) {
      const { task, unfinished, isOwn, hasIntents } = listed;
      const finished = task.version.spec.data?.jobs?.filter((job) => !unfinished.includes(job)) ?? [];
      const payload = `${finished.join(', ')} done`;
      if (isOwn && hasIntents && finished.length > 0 && task.evidence.at(-1)?.payload !== payload) {
        this.#push({ op: 'attach', version: task.version.id, source: 'goal check', payload });
      }
      if (unfinished.length > 0 || (hasIntents && !isOwn)) continue;
      this.#push({ op: 'close', task: task.id });
      this.#handled.add(listed);
    }
  }

  /** Gets the jobs a task of their own that bears the intents, out of whatever tasks cover their thread. */
  claim(jobs: readonly Job[], intents: readonly Intent[]): void {
    const ids = jobs.map(({ id }) => id);
    const thread = [
      ...new Set([...ids, ...threadFrom(jobs.at(-1) as Job, this.#request.observation.jobs).map(({ id }) => id)]),
    ];
    const related = this.#listed.filter(({ unfinished }) => unfinished.some((job) => thread.includes(job)));
    const inputs = related.filter(
      (listed) => !this.#handled.has(listed) && (listed.isOwn || listed.intents.length === 0),
    );
    const isUpToDate = ({ intents: stated }: Listed): boolean => isSameStatement(stated, intents);
    const upToDate = inputs.find(isUpToDate);
    if (upToDate) {
      this.#handled.add(upToDate);
      return;
    }
    for (const input of inputs) this.#handled.add(input);
    const covered = related.length === 0 ? thread : inputs.flatMap(({ unfinished }) => unfinished);
    const rest = [...new Set(covered)].filter((job) => !ids.includes(job));
    const claimed = this.#part(ids, intents);
    const whole = rest.length > 0 ? this.#part([...ids, ...rest], []) : claimed;
    const [only] = inputs;
    let version = only?.task.version.id as string;
    if (!only) version = this.#push({ op: 'open', ...whole });
    else if (inputs.length > 1)
      version = this.#push({ op: 'join', versions: inputs.map(({ task }) => task.version.id), ...whole });
    else if (rest.length === 0) {
      if (only.unfinished.length < ids.length) version = this.#push({ op: 'edit', version, spec: claimed.spec });
      this.#push({ op: 'update', version, state: claimed.state as NonNullable<Part['state']> });
    }
    if (rest.length > 0) this.#push({ op: 'split', version, parts: [claimed, this.#part(rest, [])] });
  }

  /** Gives up the claims that were not made again. A task that only repeats another's is closed. */
  releaseTheRest(): void {
    const { observation } = this.#request;
    for (const listed of this.#listed) {
      if (!listed.isOwn || listed.intents.length === 0 || this.#handled.has(listed)) continue;
      const isSpare = (job: JobId): boolean =>
        observation.job(job)?.background ||
        this.#listed.some((other) => other !== listed && other.unfinished.includes(job));
      if (listed.unfinished.every(isSpare)) this.#push({ op: 'close', task: listed.task.id });
      else this.#push({ op: 'update', version: listed.task.version.id, state: { note: 'released' } });
    }
  }

  #part(jobs: readonly JobId[], intents: readonly Intent[]): Part {
    const last = this.#request.observation.job(jobs.at(-1) as JobId)?.goal ?? '';
    const spec = { goal: jobs.length > 1 ? `up to: ${last}` : last, data: { jobs } };
    return intents.length > 0
      ? { spec, state: { note: 'under way', data: { intents } } }
      : { spec, state: { note: 'free' } };
  }

  /** Gives the name by which later calls refer to the call's last version. */
  #push(call: TeamGraphCall): string {
    this.calls.push(call);
    this.#versionsMade += versionsMadeBy(call);
    return `$${this.#versionsMade}`;
  }
}

/** `assignments` is left out when this decision makes none, and the earlier ones then stay. */
export function keepGraph(
  request: Request,
  view: TeamGraphView,
  claims: readonly Intent[],
  assignments: readonly Intent[] | undefined,
): TeamGraphCall[] {
  const keeper = new GraphKeeper(request, view);
  const groups: { jobs: Job[]; intents: Intent[] }[] = [];
  for (const intent of [...claims, ...(assignments ?? keeper.ownAssignments)]) {
    const job = request.observation.job(intent.job) as Job;
    const belongs = (other: Job): boolean => sharesThings(other, job) || Boolean(other.background && job.background);
    const group = groups.find(({ jobs }) => jobs.some(belongs));
    if (!group) groups.push({ jobs: [job], intents: [intent] });
    else {
      if (!group.jobs.some(({ id }) => id === job.id)) group.jobs.push(job);
      group.intents.push(intent);
    }
  }
  keeper.reportAndClose();
  for (const { jobs, intents } of groups) keeper.claim(jobs, intents);
  keeper.releaseTheRest();
  return keeper.calls;
}
