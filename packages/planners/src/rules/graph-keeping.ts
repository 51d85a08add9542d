import {
  type Intent,
  type Job,
  type JobId,
  mapped,
  type Request,
  type TeamGraphCall,
  type TeamGraphView,
  type TeamTask,
} from '@teamgraph/core';
import { versionsMadeBy } from '@teamgraph/task-graph';
import { sharesThings } from './claims.ts';
import { threadFrom } from './job-order.ts';
import { addNew, overlap } from './lists.ts';
import { isSameStatement } from './wording.ts';

/** A task in the view that names jobs. */
interface Listed {
  readonly task: TeamTask;
  readonly finished: readonly JobId[];
  readonly unfinished: readonly JobId[];
  /** Its intents on unfinished jobs. */
  readonly intents: readonly Intent[];
  readonly hasIntents: boolean;
  readonly isOwn: boolean;
  /** This decision has dealt with it. */
  isHandled: boolean;
}

/** Jobs on the same objects, with the agent's intents on them. */
interface Group {
  readonly jobs: Job[];
  readonly intents: Intent[];
}

type Part = Required<Pick<Extract<TeamGraphCall, { op: 'join' }>, 'spec' | 'state'>>;

function listed(task: TeamTask, jobs: readonly JobId[], { agent, observation }: Request): Listed {
  const { state, author } = task.version;
  const finished = jobs.filter((job) => !observation.job(job));
  const unfinished = jobs.filter((job) => !finished.includes(job));
  const all = state.data?.intents ?? [];
  const intents = all.filter(({ job }) => unfinished.includes(job));
  const hasIntents = all.length > 0;
  return { task, finished, unfinished, intents, hasIntents, isOwn: author === agent, isHandled: false };
}

/** Brings the shared graph in line with what the agent has done and means to do. */
class GraphKeeper {
  readonly calls: TeamGraphCall[] = [];
  readonly #request: Request;
  readonly #listed: Listed[] = [];
  #versionsMade = 0;

  constructor(request: Request, view: TeamGraphView) {
    this.#request = request;
    for (const task of view.tasks) {
      const jobs = task.version.spec.data?.jobs;
      // A keyed or leased task is in a pattern's own keeping.
      if (jobs?.length && task.key === undefined && !task.lease) this.#listed.push(listed(task, jobs, request));
    }
  }

  /** The assignments that the agent wrote into the graph earlier, and that still stand. */
  get ownAssignments(): Intent[] {
    const assignments: Intent[] = [];
    for (const { isOwn, intents } of this.#listed) {
      if (isOwn) assignments.push(...intents.filter(({ kind }) => kind === 'assign'));
    }
    return assignments;
  }

  reportAndClose(): void {
    for (const listed of this.#listed) {
      const { task, finished, unfinished, isOwn, hasIntents } = listed;
      const payload = isOwn && hasIntents && finished.length > 0 && `${finished.join(', ')} done`;
      if (payload && task.evidence.at(-1)?.payload !== payload) {
        this.#push({ op: 'attach', version: task.version.id, source: 'goal check', payload });
      }
      if (unfinished.length > 0 || (hasIntents && !isOwn)) continue;
      this.#push({ op: 'close', task: task.id });
      listed.isHandled = true;
    }
  }

  /** Gets the jobs a task of their own that bears the intents, out of whatever tasks cover their thread. */
  claim({ jobs, intents }: Group): void {
    const ids = mapped(jobs, ({ id }) => id);
    const thread = [...ids];
    addNew(
      thread,
      threadFrom(jobs.at(-1) as Job, this.#request.observation.jobs).map(({ id }) => id),
    );
    const inputs: Listed[] = [];
    let isListed = false;
    for (const listed of this.#listed) {
      if (!overlap(listed.unfinished, thread)) continue;
      isListed = true;
      if (listed.isHandled || (!listed.isOwn && listed.intents.length > 0)) continue;
      if (isSameStatement(listed.intents, intents)) {
        listed.isHandled = true;
        return;
      }
      inputs.push(listed);
    }
    const covered = isListed ? ids.slice() : thread;
    for (const input of inputs) {
      input.isHandled = true;
      addNew(covered, input.unfinished);
    }
    this.#rework(inputs, covered, ids, intents);
  }

  /** Makes one task of the inputs, for `covered`, and splits `ids`, with which that begins, off it. */
  #rework(inputs: readonly Listed[], covered: JobId[], ids: JobId[], intents: readonly Intent[]): void {
    const rest = covered.slice(ids.length);
    const claimed = this.#part(ids, intents);
    const { spec, state } = rest.length > 0 ? this.#part(covered) : claimed;
    const versions = mapped(inputs, ({ task }) => task.version.id);
    let version: string;
    if (inputs.length === 0) version = this.#push({ op: 'open', spec, state });
    else if (inputs.length > 1) version = this.#push({ op: 'join', versions, spec, state });
    else {
      const { task, unfinished } = inputs[0] as Listed;
      version = task.version.id;
      if (rest.length === 0) {
        if (unfinished.length < ids.length) version = this.#push({ op: 'edit', version, spec });
        this.#push({ op: 'update', version, state });
      }
    }
    if (rest.length > 0) this.#push({ op: 'split', version, parts: [claimed, this.#part(rest)] });
  }

  /** Gives up the claims that were not made again. A task that only repeats another's is closed. */
  releaseTheRest(): void {
    for (const listed of this.#listed) {
      if (!listed.isOwn || listed.intents.length === 0 || listed.isHandled) continue;
      if (this.#isSpare(listed)) this.#push({ op: 'close', task: listed.task.id });
      else this.#push({ op: 'update', version: listed.task.version.id, state: { note: 'released' } });
    }
  }

  #isSpare(listed: Listed): boolean {
    const isCovered = (job: JobId): boolean =>
      this.#request.observation.job(job)?.background ||
      this.#listed.some((other) => other !== listed && other.unfinished.includes(job));
    return listed.unfinished.every(isCovered);
  }

  #part(jobs: readonly JobId[], intents?: readonly Intent[]): Part {
    const last = this.#request.observation.job(jobs.at(-1) as JobId)?.goal ?? '';
    const spec = { goal: jobs.length > 1 ? `up to: ${last}` : last, data: { jobs } };
    return intents ? { spec, state: { note: 'under way', data: { intents } } } : { spec, state: { note: 'free' } };
  }

  /** Gives the name by which later calls refer to the call's last version. */
  #push(call: TeamGraphCall): string {
    this.calls.push(call);
    this.#versionsMade += versionsMadeBy(call);
    return `$${this.#versionsMade}`;
  }
}

function groupFor(job: Job, groups: Group[]): Group {
  const isAlike = (other: Job): unknown => sharesThings(other, job) || (other.background && job.background);
  const known = groups.find(({ jobs }) => jobs.some(isAlike));
  if (known) return known;
  const group: Group = { jobs: [], intents: [] };
  groups.push(group);
  return group;
}

/** `assignments` is left out when this decision makes none, and the earlier ones then stay. */
export function keepGraph(
  request: Request,
  view: TeamGraphView,
  claims: readonly Intent[],
  assignments: readonly Intent[] | undefined,
): TeamGraphCall[] {
  const keeper = new GraphKeeper(request, view);
  const groups: Group[] = [];
  for (const intent of claims.concat(assignments ?? keeper.ownAssignments)) {
    const job = request.observation.job(intent.job) as Job;
    const { jobs, intents } = groupFor(job, groups);
    if (!jobs.some(({ id }) => id === job.id)) jobs.push(job);
    intents.push(intent);
  }
  keeper.reportAndClose();
  for (const group of groups) keeper.claim(group);
  keeper.releaseTheRest();
  return keeper.calls;
}
