import { EventEmitter } from 'node:events';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '@teamgraph/core';
import { makeFolder, WriteError } from '@teamgraph/episodes';
import { type GraphCall, type GraphResult, TaskGraph, type TaskGraphJson } from '@teamgraph/task-graph';
import { Journal, type JournalContent, type JournalEntry } from './journal.ts';

/** How soon another process's write, or a lease's end, is noticed by an agent that only waits. */
const POLL_MS = 100;
const SAVE_MS = 10_000;
const SERVER = 'server';

/** Something that a waiting agent is told. */
export interface GraphChange {
  readonly op: GraphCall['op'] | 'expire' | 'notify';
  /** For `expire`, who held the lease. */
  readonly author: string;
  readonly tasks?: readonly string[];
  readonly to?: readonly string[];
}

function readSaved(file: string): TaskGraphJson {
  try {
    const saved = TaskGraph.fromJSON(JSON.parse(new TextDecoder().decode(readFileSync(file)))).toJSON();
    if (saved.replica === undefined) return saved;
    throw new Error('It is a replica, which only its own agent may write.');
  } catch (error) {
    throw new InputError(`cannot serve this task graph. ${(error as Error).message}`, { file });
  }
}

/**
 * A task graph in a file, which any number of processes serve at once. Its journal has every write; the file itself is
 * a saved graph, brought up to date from time to time. A step is a second, counted from 1970.
 */
export class StoredGraph extends EventEmitter<{ change: []; error: [unknown] }> {
  readonly changes: GraphChange[] = [];
  readonly #file: string;
  readonly #journal: Journal;
  readonly #graph: TaskGraph;
  readonly #timers: NodeJS.Timeout[];
  #unixSeconds = 0;
  #savedEntries: number;

  constructor(file: string) {
    super();
    this.setMaxListeners(0);
    const journalFile = `${file}.journal`;
    const strayJournal = (cause: string): InputError =>
      new InputError(`${cause}. Restore the graph, or delete this journal to drop its writes`, { file: journalFile });
    this.#file = file;
    if (existsSync(journalFile) && !existsSync(file)) throw strayJournal(`${file} is gone`);
    if (!existsSync(file)) this.#write(new TaskGraph());
    const { staleWrites, log } = readSaved(file);
    this.#journal = new Journal(journalFile);
    this.#journal.append({ author: SERVER, startsAfter: log.length });
    const entries = this.#journal.readNew();
    this.#graph = TaskGraph.fromLog(log.slice(0, entries[0]?.startsAfter), { staleWrites });
    for (const entry of entries) this.#apply(entry);
    if (
      !isDeepStrictEqual(
        JSON.parse(JSON.stringify(this.#graph.log.slice(0, log.length))),
        JSON.parse(JSON.stringify(log)),
      )
    ) {
      this.#journal.close();
      throw strayJournal(`${file} has been changed by another program`);
    }
    this.#savedEntries = log.length;
    this.#timers = [this.#every(POLL_MS, () => this.current()), this.#every(SAVE_MS, () => this.#save())];
  }

  /** The graph with every process's writes, and without the leases that have lapsed. Only to be read. */
  current(): TaskGraph {
    this.#catchUp();
    if ((this.#graph.nextLeaseExpiryStep ?? Infinity) <= Date.now() / 1000) this.#commit({ author: SERVER });
    return this.#graph;
  }

  /** The call is on disk when this returns. */
  apply(call: GraphCall, author: string): GraphResult {
    return this.#commit({ author, call }) as GraphResult;
  }

  notify(to: string[], author: string): void {
    this.#commit({ author, notify: to });
  }

  close(): void {
    for (const timer of this.#timers) clearInterval(timer);
    this.#save();
    this.#journal.close();
  }

  #every(intervalMs: number, work: () => void): NodeJS.Timeout {
    return setInterval(() => {
      try {
        work();
      } catch (error) {
        this.emit('error', error);
      }
    }, intervalMs).unref();
  }

  #commit(content: JournalContent): GraphResult | undefined {
    return this.#catchUp(this.#journal.append(content));
  }

  /** Applies the journal's new entries, and gives the result of the one with this id. */
  #catchUp(ownId?: string): GraphResult | undefined {
    const changesBefore = this.changes.length;
    let own: GraphResult | undefined;
    for (const entry of this.#journal.readNew()) {
      const result = this.#apply(entry);
      if (entry.id === ownId) own = result;
    }
    if (this.changes.length > changesBefore) this.emit('change');
    return own;
  }

  #apply({ author, unixSeconds, call, notify }: JournalEntry): GraphResult | undefined {
    this.#unixSeconds = Math.max(this.#unixSeconds, unixSeconds);
    const now = this.#unixSeconds;
    for (const { task, holder } of this.#graph.expireLeases(now)) {
      this.changes.push({ op: 'expire', author: holder, tasks: [task] });
    }
    if (notify) this.changes.push({ op: 'notify', author, to: notify });
    if (!call) return undefined;
    const result = this.#graph.apply(call, { author, step: now, seconds: now });
    if (result.ok && !result.existed) {
      const [{ tasks = [] } = {}] = this.#graph.view({ maxTasks: 0, maxHistory: 1 }).history;
      this.changes.push({ op: call.op, author, tasks });
    }
    return result;
  }

  #save(): void {
    const graph = this.current();
    if (graph.log.length === this.#savedEntries) return;
    this.#write(graph);
    this.#savedEntries = graph.log.length;
  }

  #write(graph: TaskGraph): void {
    const temporary = `${this.#file}.${process.pid}`;
    try {
      makeFolder(dirname(this.#file));
      writeFileSync(temporary, JSON.stringify(graph), { flush: true });
      renameSync(temporary, this.#file);
    } catch (error) {
      throw new WriteError(this.#file, error);
    }
  }
}
