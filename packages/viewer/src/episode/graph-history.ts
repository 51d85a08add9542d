import type { EventOf, TaskSpecData, TaskStateData, TeamTask } from '@teamgraph/core';
import { TaskGraph, type TaskId, type TaskStatus } from '@teamgraph/task-graph';
import { countUntil, latestAt } from './timed.ts';

/** A task after one change to it. */
export interface TaskMoment {
  readonly timeMs: number;
  readonly status: TaskStatus;
  /** As it last stood while open. */
  readonly task: TeamTask;
  /** How many versions it has had. */
  readonly versions: number;
}

export interface GraphPicture {
  /** In the order in which they were opened. */
  readonly tasks: readonly TaskMoment[];
  readonly open: number;
  readonly finished: number;
}

interface Life {
  readonly number: number;
  /** When it was opened. */
  readonly timeMs: number;
  /** When it was closed or replaced. */
  finishedMs: number;
  readonly moments: TaskMoment[];
}

/** Every state of every task in one graph, recorded while its log is replayed once. */
export class GraphHistory {
  readonly #graph = new TaskGraph<TaskSpecData, TaskStateData>();
  readonly #events: EventOf<'graph'>[] = [];
  #replayed = 0;
  readonly #lives = new Map<TaskId, Life>();
  readonly #opened: Life[] = [];
  readonly #finished: { readonly timeMs: number; readonly life: Life }[] = [];

  add(event: EventOf<'graph'>): void {
    this.#events.push(event);
  }

  /** Replays the log up to a moment. It is put off until needed, so that a page opens sooner. Throws if it is damaged. */
  catchUp(untilMs: number): void {
    for (const { entry, timeMs } of this.#events.slice(this.#replayed, countUntil(this.#events, untilMs))) {
      this.#replayed++;
      if (!this.#graph.replay(entry)) throw new Error('a graph call does not follow from those before it');
      for (const id of this.#changedBy(entry)) this.#record(id, timeMs);
    }
  }

  #changedBy(entry: EventOf<'graph'>['entry']): Set<TaskId> {
    if (entry.kind === 'expiry') return new Set([...entry.expired, ...entry.renewed].map(({ task }) => task));
    if (!entry.result.ok) return new Set();
    const graph = this.#graph;
    const consumed = entry.result.made.flatMap(({ version }) => graph.version(version)?.parents ?? []);
    return new Set([
      ...consumed.flatMap((version) => graph.version(version)?.task ?? []),
      ...(graph.view({ maxTasks: 0, maxHistory: 1 }).history[0]?.tasks ?? []),
    ]);
  }

  #record(id: TaskId, timeMs: number): void {
    const life = this.#lives.get(id) ?? { number: this.#opened.length, timeMs, finishedMs: Infinity, moments: [] };
    const last = life.moments.at(-1);
    const task = this.#graph.task(id) ?? last?.task;
    const status = this.#graph.status(id);
    if (!task || !status || (task === last?.task && status === last.status)) return;
    const versions = (last?.versions ?? 0) + (task.version === last?.task.version ? 0 : 1);
    life.moments.push({ timeMs, status, task, versions });
    if (!last) {
      this.#lives.set(id, life);
      this.#opened.push(life);
    }
    if (status !== 'open' && life.finishedMs === Infinity) {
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

  /** At most `maxTasks`: the newest open ones, then those that finished last. */
  at(timeMs: number, maxTasks: number): GraphPicture {
    this.catchUp(timeMs);
    const open = this.#opened.filter((life) => life.timeMs <= timeMs && timeMs < life.finishedMs);
    const finished = countUntil(this.#finished, timeMs);
    const room = Math.max(0, maxTasks - open.length);
    const lately = this.#finished.slice(Math.max(0, finished - room), finished).map(({ life }) => life);
    const shown = [...open.slice(-maxTasks), ...lately].sort((a, b) => a.number - b.number);
    return { tasks: shown.flatMap(({ moments }) => latestAt(moments, timeMs) ?? []), open: open.length, finished };
  }
}
