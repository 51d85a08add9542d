import type { EventOf, TaskSpecData, TaskStateData, TeamTask } from '@teamgraph/core';
import { TaskGraph, type TaskId, type TaskStatus } from '@teamgraph/task-graph';
import { countUntil, latestAt } from './timed.ts';

type GraphEvent = Pick<EventOf<'graph'>, 'entry' | 'timeMs' | 'step'>;

/** A task after one change to it. */
export interface TaskMoment {
  readonly timeMs: number;
  /** `undone`: among replicas, an entry that arrived late took back the call that made it. */
  readonly status: TaskStatus | 'undone';
  /** As it last stood while open. */
  readonly task: TeamTask;
  /** How many versions it has had. */
  readonly versions: number;
  /** The call that changed it, unless a lease fell due. */
  readonly by?: { readonly author: string; readonly op: string };
}

export interface GraphPicture {
  /** In the order in which they were opened. */
  readonly tasks: readonly TaskMoment[];
  readonly open: number;
  readonly finished: number;
  /** How many of them the search found, shown or not. */
  readonly found: number;
}

interface Life {
  readonly number: number;
  /** When it was opened. */
  readonly timeMs: number;
  /** When it was closed or replaced. */
  finishedMs: number;
  readonly moments: TaskMoment[];
}

const essenceOf = ({ version, lease, evidence, after }: TeamTask): string =>
  JSON.stringify([version.id, lease, evidence.length, after]);

/** Every state of every task in one graph or one replica of it, recorded while its entries are replayed once. */
export class GraphHistory {
  readonly #graph: TaskGraph<TaskSpecData, TaskStateData>;
  readonly #isReplica: boolean;
  readonly events: GraphEvent[] = [];
  #replayed = 0;
  readonly #lives = new Map<TaskId, Life>();
  readonly #open = new Set<TaskId>();
  readonly #opened: Life[] = [];
  #finished: { readonly timeMs: number; readonly life: Life }[] = [];

  constructor(isReplica: boolean) {
    this.#isReplica = isReplica;
    this.#graph = new TaskGraph(isReplica ? { replica: 'viewer' } : {});
  }

  /** Replays the log up to a moment. It is put off until needed, so that a page opens sooner. Throws if it is damaged. */
  catchUp(untilMs: number): void {
    for (const event of this.events.slice(this.#replayed, countUntil(this.events, untilMs))) {
      const { entry, timeMs } = event;
      this.#replayed++;
      const changed = this.#isReplica ? this.#merge(event) : this.#replay(entry);
      const by = entry.kind === 'call' ? { author: entry.stamp.author, op: entry.call.op } : undefined;
      for (const id of new Set(changed)) this.#record(id, timeMs, by);
    }
  }

  #replay(entry: GraphEvent['entry']): TaskId[] {
    const graph = this.#graph;
    if (!graph.replay(entry)) throw new Error('a graph call does not follow from those before it');
    if (entry.kind === 'expiry') return [...entry.expired, ...entry.renewed].map(({ task }) => task);
    if (!entry.result.ok) return [];
    const consumed = entry.result.made.flatMap(({ version }) => graph.version(version)?.parents ?? []);
    return [
      ...consumed.flatMap((version) => graph.version(version)?.task ?? []),
      ...(graph.view({ maxTasks: 0, maxHistory: 1 }).history[0]?.tasks ?? []),
    ];
  }

  /** An entry that arrives late can change how any later one came out, so every open task is looked at. */
  #merge({ entry, step }: GraphEvent): TaskId[] {
    const graph = this.#graph;
    if (entry.kind === 'call' && entry.header)
      graph.receive([{ header: entry.header, call: entry.call, stamp: entry.stamp }]);
    graph.expireLeases(step);
    const { tasks, history } = graph.view({ maxTasks: Infinity, maxEvidence: 0, maxHistory: 1 });
    return [...this.#open, ...tasks.map(({ id }) => id), ...(history[0]?.tasks ?? [])];
  }

  #record(id: TaskId, timeMs: number, by: TaskMoment['by']): void {
    const life = this.#lives.get(id) ?? { number: this.#opened.length, timeMs, finishedMs: Infinity, moments: [] };
    const last = life.moments.at(-1);
    const task = this.#graph.task(id) ?? last?.task;
    const status = this.#graph.status(id) ?? 'undone';
    if (!task || (status === last?.status && (task === last.task || essenceOf(task) === essenceOf(last.task)))) return;
    const versions = (last?.versions ?? 0) + (task.version.id === last?.task.version.id ? 0 : 1);
    life.moments.push({ timeMs, status, task, versions, by });
    if (!last) {
      this.#lives.set(id, life);
      this.#opened.push(life);
    }
    if (status === 'open') {
      this.#open.add(id);
      if (life.finishedMs < Infinity) this.#finished = this.#finished.filter((one) => one.life !== life);
      life.finishedMs = Infinity;
    } else if (this.#open.delete(id)) {
      life.finishedMs = timeMs;
      this.#finished.push({ timeMs, life });
    }
  }

  /** One task's changes up to a moment, oldest first. */
  story(id: TaskId, timeMs: number): readonly TaskMoment[] {
    this.catchUp(timeMs);
    const moments = this.#lives.get(id)?.moments ?? [];
    return moments.slice(0, countUntil(moments, timeMs));
  }

  /** At most `maxTasks` of those that are wanted: the newest open ones, then those that finished last. */
  at(timeMs: number, maxTasks: number, isWanted?: (moment: TaskMoment) => boolean): GraphPicture {
    this.catchUp(timeMs);
    const momentOf = ({ moments }: Life): TaskMoment => latestAt(moments, timeMs) as TaskMoment;
    const open = this.#opened.filter((life) => life.timeMs <= timeMs && timeMs < life.finishedMs);
    const finished = this.#finished.slice(0, countUntil(this.#finished, timeMs)).map(({ life }) => life);
    const all = finished.concat(open);
    const found = isWanted ? all.filter((life) => isWanted(momentOf(life))) : all;
    const shown = found.slice(-maxTasks).sort((a, b) => a.number - b.number);
    return { tasks: shown.map(momentOf), open: open.length, finished: finished.length, found: found.length };
  }
}
