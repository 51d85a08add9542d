import type { EventOf, TaskSpecData, TaskStateData, TeamTask } from '@teamgraph/core';
import { TaskGraph, type TaskId, type TaskStatus } from '@teamgraph/task-graph';
import { countUntil } from './timed.ts';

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

/** Every state of every task in one graph, recorded while its log is replayed once. */
export class GraphHistory {
  readonly #graph = new TaskGraph<TaskSpecData, TaskStateData>();
  readonly #moments = new Map<TaskId, TaskMoment[]>();

  add({ entry, timeMs }: EventOf<'graph'>): void {
    if (!this.#graph.replay(entry)) throw new Error('a graph call does not follow from those before it');
    for (const id of this.#changedBy(entry)) this.#record(id, timeMs);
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
    const moments = this.#moments.get(id) ?? [];
    const last = moments.at(-1);
    const task = this.#graph.task(id) ?? last?.task;
    const status = this.#graph.status(id);
    if (!task || !status || (task === last?.task && status === last.status)) return;
    const versions = (last?.versions ?? 0) + (task.version === last?.task.version ? 0 : 1);
    moments.push({ timeMs, status, task, versions });
    this.#moments.set(id, moments);
  }

  /** One task's changes up to a moment, oldest first. */
  story(id: TaskId, timeMs: number): readonly TaskMoment[] {
    const moments = this.#moments.get(id) ?? [];
    return moments.slice(0, countUntil(moments, timeMs));
  }

  /** At most `maxTasks`: open ones before finished ones, and of each the most recently changed. */
  at(timeMs: number, maxTasks: number): GraphPicture {
    const all: TaskMoment[] = [];
    for (const moments of this.#moments.values()) {
      const moment = moments[countUntil(moments, timeMs) - 1];
      if (!moment) break;
      all.push(moment);
    }
    const open = all.filter(({ status }) => status === 'open');
    const finished = all.filter(({ status }) => status !== 'open');
    const newestFirst = (moments: TaskMoment[]): TaskMoment[] => moments.toSorted((a, b) => b.timeMs - a.timeMs);
    const chosen = new Set([...newestFirst(open), ...newestFirst(finished)].slice(0, maxTasks));
    return { tasks: all.filter((moment) => chosen.has(moment)), open: open.length, finished: finished.length };
  }
}
