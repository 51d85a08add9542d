// The entry point of a worker thread.
import { AsyncLocalStorage } from 'node:async_hooks';
import { writeFileSync } from 'node:fs';
import { sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { EpisodeStop, isInputError, type Planner, simulator } from '@teamgraph/core';
import {
  choiceFrom,
  differences,
  endingOf,
  identityOf,
  type LoadedEpisode,
  loadEpisode,
  type ModelHooks,
  playEpisode,
  recordOf,
} from '@teamgraph/episodes';
import { createBirpc } from 'birpc';
import { nanoid } from 'nanoid';
import {
  BAD_INPUT,
  CALL_WITHHELD,
  type Cell,
  callsModel,
  type FinishedRow,
  failedRow,
  finishedRow,
  type Job,
} from './cell.ts';
import {
  type Answer,
  ASSIGNMENT,
  type Assignment,
  EPISODE,
  MAX_LOADED_CELLS,
  type ModelService,
  type PoolFunctions,
  remoteService,
  type ThreadFunctions,
  TICKS,
} from './protocol.ts';

/** A thread reports back this often, so that little is lost to a kill and no thread is left with a long tail. */
const SLICE_MS = 200;
const STANDARD_ERROR = 2;
const TICK_MS = 100;

// Standard output belongs to the command. And what a plug-in logs is written at once, or a hang would swallow it.
process.stdout.write = process.stderr.write = (text: string | Uint8Array): boolean => {
  writeFileSync(STANDARD_ERROR, text);
  return true;
};

/** An assignment under way. */
interface Run extends Assignment {
  readonly model: ModelService;
  readonly plansUnderWay: Set<Promise<unknown>>;
  /** The running episode's place in the job, from 1, or 0 while its cell loads. */
  episode: number;
  /** Why one of its model calls was not let through. */
  withheld?: string;
}

interface LoadedCell {
  readonly loaded: LoadedEpisode;
  readonly simulateSeed: ReturnType<typeof simulator>;
}

const pulse: Int32Array = workerData;
const port = parentPort as MessagePort;
const loadedCells = new Map<string, Promise<LoadedCell>>();
const runs = new Map<Run, Promise<Answer>>();
const cancellation = new AbortController();
const { signal } = cancellation;

/** Episodes that call a model share their thread and their planner. Any other has the thread to itself. */
const sharedRun = new AsyncLocalStorage<Run>();
let latestRun: Run;
const currentRun = (): Run => sharedRun.getStore() ?? latestRun;

const pool = createBirpc<PoolFunctions, ThreadFunctions>(
  { run: start, cancel },
  { post: (data) => port.postMessage(data), on: (hear) => port.on('message', hear), timeout: -1 },
);

function beat(): void {
  const { id, episode } = currentRun();
  pulse[ASSIGNMENT] = id;
  pulse[EPISODE] = episode;
  (pulse[TICKS] as number)++;
}

// Waiting for a planner is a sign of life, since the loop has a time limit of its own for that.
setInterval(() => {
  if ([...runs.keys()].some(({ plansUnderWay }) => plansUnderWay.size > 0)) Atomics.add(pulse, TICKS, 1);
}, TICK_MS);

function tracked(planner: Planner): Planner {
  const plan: Planner['plan'] = (request, context) => {
    const outcome = planner.plan(request, context);
    if (!(outcome instanceof Promise)) return outcome;
    const { plansUnderWay } = currentRun();
    plansUnderWay.add(outcome);
    return outcome.finally(() => plansUnderWay.delete(outcome));
  };
  return { ...planner, plan };
}

const gate: ModelHooks['gate'] = {
  async acquire() {
    const run = currentRun();
    const call = nanoid();
    const refusal = await run.model.acquire(call);
    if (refusal === undefined) {
      return (report) => run.model.release(call, signal.aborted && !report.usage ? undefined : report);
    }
    // An episode that is only played has a row, which shows how far its recorded calls go.
    if (run.job.recording === 'extend') run.withheld = refusal;
    throw new EpisodeStop('error', { code: CALL_WITHHELD, message: refusal });
  },
};

function hooksFor({ recording }: Job): ModelHooks {
  const onNotice = (text: string): void => void pool.notice.asEvent(currentRun().id, text);
  if (recording === undefined) return { onNotice };
  const replies: ModelHooks['replies'] = {
    read: (digest) => currentRun().model.read(digest),
    write: (digest, json, stale) => currentRun().model.write(digest, json, stale),
  };
  const mayCall = recording === 'extend';
  return { onNotice, gate, replies, keepsOutputMode: mayCall, needsKey: mayCall };
}

/** Refuses a cell that would run with other code or files here than where it was planned. */
async function load({ identity, record }: Cell, job: Job): Promise<LoadedCell> {
  const loaded = await loadEpisode(choiceFrom(record.source, job.folder), hooksFor(job));
  const changes = differences(identity, identityOf(recordOf(loaded)));
  if (changes.length > 0) throw new Error(`${record.pattern} on ${record.task}: ${changes.join('; ')}`);
  const episode = { ...loaded.episode, planner: tracked(loaded.episode.planner), onEvent: beat, signal };
  return { loaded: { ...loaded, episode }, simulateSeed: simulator(episode) };
}

function loadOnce(cell: Cell, job: Job): Promise<LoadedCell> {
  const key = JSON.stringify([cell.id, job.folder, job.recording, cell.record.source]);
  const known = loadedCells.get(key);
  if (known) return known;
  const [oldest] = loadedCells.keys();
  if (oldest !== undefined && loadedCells.size >= MAX_LOADED_CELLS) loadedCells.delete(oldest);
  const loading = load(cell, job);
  loadedCells.set(key, loading);
  loading.catch(() => loadedCells.delete(key));
  return loading;
}

async function play(
  cell: Cell,
  { loaded, simulateSeed }: LoadedCell,
  seed: number,
  trace?: string,
): Promise<FinishedRow> {
  try {
    const playing =
      trace === undefined ? simulateSeed(seed) : playEpisode(loaded, { seed, onEvent: beat, signal, trace });
    return finishedRow(cell, endingOf(loaded, await playing));
  } catch (error) {
    if (!isInputError(error)) throw error;
    return failedRow(cell, seed, { code: BAD_INPUT, message: error.message.replaceAll(loaded.folder + sep, '') });
  }
}

async function playSlice(run: Run): Promise<FinishedRow[]> {
  const endMs = performance.now() + SLICE_MS;
  const rows: FinishedRow[] = [];
  for (const { cell, seeds } of run.job.portions) {
    run.episode = 0;
    beat();
    const ready = await loadOnce(cell, run.job);
    for (const seed of seeds) {
      run.episode = rows.length + 1;
      beat();
      rows.push(await play(cell, ready, seed, run.trace));
      if (performance.now() >= endMs) return rows;
    }
  }
  return rows;
}

async function answer(run: Run): Promise<Answer> {
  try {
    const rows = await playSlice(run);
    // A rejection that a plug-in left unhandled must end this thread before its rows pass for good ones.
    await setImmediate();
    // Calls that are still under way have been paid for, and are yet to be recorded.
    if (callsModel(run.job)) await Promise.allSettled(run.plansUnderWay);
    return run.withheld === undefined ? { type: 'rows', rows } : { type: 'withheld', text: run.withheld };
  } catch (error) {
    return { type: run.episode === 0 ? 'refusal' : 'failure', text: (error as Error).message };
  }
}

function start({ id, job, trace }: Assignment): Promise<Answer> {
  const model = remoteService((method, ...parameters) => pool.model(id, method, ...parameters));
  // Every event reads this. A spread would give it a new shape each time, which costs a sweep a sixth of its time.
  const run: Run = { id, job, trace, model, plansUnderWay: new Set(), episode: 0 };
  latestRun = run;
  const answering = callsModel(run.job) ? sharedRun.run(run, answer, run) : answer(run);
  runs.set(run, answering);
  return answering.finally(() => runs.delete(run));
}

async function cancel(): Promise<void> {
  cancellation.abort();
  await Promise.all(runs.values());
}
