import type { ResultStore } from '../results/store.ts';
import { type Job, type Portion, usesModel } from './cell.ts';
import type { SweepPlan } from './plan.ts';
import { MAX_LOADED_CELLS } from './protocol.ts';

const MAX_JOB_EPISODES = 200;
const SEEDS_PER_ROUND = 50;
/** V8 compiles for what it has seen, and again after each surprise, so workers are first shown a little of every cell. */
const SEEDS_IN_FIRST_ROUND = 3;
/** Jobs shrink towards the end, so that all workers finish together. */
const JOBS_PER_WORKER = 3;
/** Large teams are slow, so fewer of their episodes make a job. */
const ROBOTS_PER_JOB = 3000;

/**
 * The episodes that are not stored yet, in jobs. All cells advance together, a few seeds at a time, so that a sweep
 * that stops early can still be compared.
 */
export function* pendingJobs(
  plan: SweepPlan,
  store: ResultStore,
  folders: Omit<Job, 'portions'>,
  workers: () => number,
): Generator<Job> {
  const hasModel = plan.portions.some(({ cell }) => usesModel(cell));
  const laterRound = hasModel ? 1 : SEEDS_PER_ROUND;
  // One more round is dear if a worker must load every cell again for it.
  const firstRound = hasModel || plan.portions.length > MAX_LOADED_CELLS ? laterRound : SEEDS_IN_FIRST_ROUND;
  const mostSeeds = plan.portions.reduce((most, { seeds }) => Math.max(most, seeds.length), 0);
  let left = plan.episodes - store.stored;
  let portions: Portion[] = [];
  let [episodes, robots] = [0, 0];
  for (let start = 0, end = firstRound; start < mostSeeds; start = end, end += laterRound) {
    for (const portion of plan.portions) {
      const { cell } = portion;
      let seeds: number[] | undefined;
      for (const seed of store.missing(portion, start, end)) {
        if (!seeds) {
          seeds = [];
          portions.push({ cell, seeds });
        }
        seeds.push(seed);
        robots += cell.record.robots;
        const size = hasModel ? 1 : Math.min(MAX_JOB_EPISODES, left / (workers() * JOBS_PER_WORKER));
        if (++episodes < size && robots < ROBOTS_PER_JOB) continue;
        yield { ...folders, portions };
        left -= episodes;
        [portions, seeds, episodes, robots] = [[], undefined, 0, 0];
      }
    }
  }
  if (episodes > 0) yield { ...folders, portions };
}
