// The entry point of a worker thread.
import { writeFileSync } from 'node:fs';
import { sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { MessagePort } from 'node:worker_threads';
import { isInputError, type Planner, simulator } from '@teamgraph/core';
import {
  choiceFrom,
  differences,
  endingOf,
  identityOf,
  type LoadedEpisode,
  loadEpisode,
  playEpisode,
  recordOf,
} from '@teamgraph/episodes';
import type { ModelGate } from '@teamgraph/planners';
import { BAD_INPUT, type Cell, type FinishedRow, failedRow, finishedRow, type Job, SweepError } from './cell.ts';
import { type Answer, type Assignment, EPISODE, MAX_LOADED_CELLS, type PortMessage, TICKS } from './protocol.ts';

/** A thread reports back this often, so that little is lost to a kill and no thread is left with a long tail. */
const SLICE_MS = 200;
const STANDARD_ERROR = 2;
const TICK_MS = 100;

// Standard output belongs to the command. And what a plug-in logs is written at once, or a hang would swallow it.
process.stdout.write = process.stderr.write = (text: string | Uint8Array): boolean => {
  writeFileSync(STANDARD_ERROR, text);
  return true;
};

interface LoadedCell {
  readonly loaded: LoadedEpisode;
  readonly simulateSeed: ReturnType<typeof simulator>;
}

const loadedCells = new Map<string, LoadedCell>();
const waitingCalls = new Map<number, () => void>();
let port: MessagePort | undefined;
let pulse: Int32Array;
let calls = 0;
let plansUnderWay = 0;

const post = (message: PortMessage): void => port?.postMessage(message);

const gate: ModelGate = {
  async acquire() {
    const call = ++calls;
    await new Promise<void>((resolve) => {
      waitingCalls.set(call, resolve);
      post({ type: 'acquire', call });
    });
    waitingCalls.delete(call);
    // Not before the reply is on disk, since the news may use up the budget and so end this thread.
    return (report) => void setImmediate(post, { type: 'release', call, report });
  },
};

function onEvent(): void {
  (pulse[TICKS] as number)++;
}

/** Waiting for a planner is a sign of life, since the loop has a time limit of its own for that. */
function counted(planner: Planner): Planner {
  const plan: Planner['plan'] = (request, context) => {
    const outcome = planner.plan(request, context);
    if (!(outcome instanceof Promise)) return outcome;
    plansUnderWay++;
    return outcome.finally(() => plansUnderWay--);
  };
  return { ...planner, plan };
}

/** Refuses a cell that would run with other code or files here than where it was planned. */
async function load({ id, identity, record }: Cell, { folder, callsFolder }: Job): Promise<LoadedCell> {
  const key = JSON.stringify([id, folder, callsFolder, record.source]);
  const known = loadedCells.get(key);
  if (known) return known;
  const onNotice = (text: string): void => post({ type: 'notice', text });
  const loaded = await loadEpisode(choiceFrom(record.source, folder), {
    gate,
    onNotice,
    cache: callsFolder,
  });
  const changes = differences(identity, identityOf(recordOf(loaded)));
  if (changes.length > 0) throw new SweepError(`${record.pattern} on ${record.task}: ${changes.join('; ')}`);
  const [oldest] = loadedCells.keys();
  if (oldest !== undefined && loadedCells.size >= MAX_LOADED_CELLS) loadedCells.delete(oldest);
  const episode = Object.assign({}, loaded.episode, { planner: counted(loaded.episode.planner), onEvent });
  const ready = { loaded: { ...loaded, episode }, simulateSeed: simulator(episode) };
  loadedCells.set(key, ready);
  return ready;
}

async function runSlice({ job, trace }: Assignment): Promise<FinishedRow[]> {
  const endMs = performance.now() + SLICE_MS;
  const rows: FinishedRow[] = [];
  for (const { cell, seeds } of job.portions) {
    Atomics.store(pulse, EPISODE, 0);
    const { loaded, simulateSeed } = await load(cell, job);
    for (const seed of seeds) {
      Atomics.store(pulse, EPISODE, rows.length + 1);
      const playing = trace === undefined ? simulateSeed(seed) : playEpisode(loaded, { seed, onEvent, trace });
      rows.push(
        await playing.then(
          (result) => finishedRow(cell, endingOf(loaded, result)),
          (error) => {
            if (!isInputError(error)) throw error;
            return failedRow(cell, seed, {
              code: BAD_INPUT,
              message: error.message.replaceAll(loaded.folder + sep, ''),
            });
          },
        ),
      );
      if (performance.now() >= endMs) return rows;
    }
  }
  return rows;
}

export default async function work(assignment: Assignment): Promise<Answer> {
  pulse = assignment.pulse;
  port = assignment.port?.on('message', (call: number) => waitingCalls.get(call)?.());
  const ticker = setInterval(() => plansUnderWay > 0 && Atomics.add(pulse, TICKS, 1), TICK_MS);
  try {
    return { rows: await runSlice(assignment) };
  } catch (error) {
    const { message } = error as Error;
    const wasLoading = Atomics.load(pulse, EPISODE) === 0;
    return wasLoading ? { refusal: message } : { failure: message };
  } finally {
    clearInterval(ticker);
    plansUnderWay = 0;
    await nextTurn();
    port?.close();
  }
}
