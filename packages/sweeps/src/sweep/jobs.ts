import type { Job, Portion } from './cell.ts';
import { MAX_LOADED_CELLS } from './protocol.ts';

const MAX_JOB_EPISODES = 200;
const SEEDS_PER_ROUND = 50;
/** A cell that fails then shows at once, and threads that have met every case early run a short sweep a tenth faster. */
const SEEDS_IN_FIRST_ROUND = 3;
/** Jobs shrink towards the end, so that all workers finish together. */
const JOBS_PER_THREAD = 3;
/** Large teams are slow, so fewer of their episodes make a job. */
const ROBOTS_PER_JOB = 3000;

export function episodesIn(portions: readonly Portion[]): number {
  return portions.reduce((sum, { seeds }) => sum + seeds.length, 0);
}

/** All cells advance together, a few seeds at a time, so that a sweep that stops early can still be compared. */
function* inRounds(portions: readonly Portion[]): Generator<Portion> {
  const mostSeeds = portions.reduce((most, { seeds }) => Math.max(most, seeds.length), 0);
  // One more round is dear if every cell must be loaded again for it.
  const firstEnd = portions.length > MAX_LOADED_CELLS ? SEEDS_PER_ROUND : SEEDS_IN_FIRST_ROUND;
  for (let start = 0, end = firstEnd; start < mostSeeds; start = end, end += SEEDS_PER_ROUND) {
    for (const { cell, seeds } of portions) {
      if (start < seeds.length) yield { cell, seeds: seeds.slice(start, end) };
    }
  }
}

/** Episodes with a model, one a job. Cells that an earlier run left behind catch up first. */
export function* modelJobs(portions: readonly Portion[], folder: string): Generator<Job> {
  const episodes = portions.flatMap(({ cell, seeds }) => seeds.map((seed) => ({ cell, seed })));
  for (const { cell, seed } of episodes.sort((first, second) => first.seed - second.seed)) {
    yield { folder, recording: 'extend', portions: [{ cell, seeds: [seed] }] };
  }
}

/** Episodes without a model, in jobs of a size that suits the number of threads. */
export function* batchedJobs(portions: readonly Portion[], folder: string, threads: () => number): Generator<Job> {
  let left = episodesIn(portions);
  let batch: Portion[] = [];
  let [episodes, robots] = [0, 0];
  for (const { cell, seeds } of inRounds(portions)) {
    let taken: number[] = [];
    for (const seed of seeds) {
      if (taken.push(seed) === 1) batch.push({ cell, seeds: taken });
      robots += cell.record.robots;
      const size = Math.min(MAX_JOB_EPISODES, left / (threads() * JOBS_PER_THREAD));
      if (++episodes < size && robots < ROBOTS_PER_JOB) continue;
      yield { folder, portions: batch };
      left -= episodes;
      [batch, taken, episodes, robots] = [[], [], 0, 0];
    }
  }
  if (episodes > 0) yield { folder, portions: batch };
}

/** A queue's threads come and go, so the room for jobs is also looked at this often. */
const LOOK_MS = 250;

/** Keeps as many jobs under way as `slots` allows. It rejects as soon as one does. */
export async function runJobs(
  jobs: Iterable<Job>,
  slots: () => number,
  run: (job: Job, onSlotsChanged: () => void) => Promise<void>,
): Promise<void> {
  const errors: unknown[] = [];
  let underWay = 0;
  let wake = (): void => {};
  const until = async (isMet: () => boolean): Promise<void> => {
    while (errors.length === 0 && !isMet()) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    if (errors.length > 0) throw errors[0];
  };
  const looking = setInterval(() => wake(), LOOK_MS);
  try {
    for (const job of jobs) {
      underWay++;
      run(job, () => wake())
        .catch((error) => errors.push(error))
        .finally(() => {
          underWay--;
          wake();
        });
      await until(() => underWay === 0 || underWay + 1 <= slots());
    }
    await until(() => underWay === 0);
  } finally {
    clearInterval(looking);
  }
}
