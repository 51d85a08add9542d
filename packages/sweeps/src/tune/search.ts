// Successive halving, fed with settings that resemble its leaders.
import { createRandom } from '@teamgraph/core';
import { propose, type Space } from './propose.ts';

/** Of the settings on one rung, one in this many moves up, to this many times the seeds. */
const RUNG_FACTOR = 3;
const LEAST_PROMOTED = 4;
/** The share of all trials that goes to settings drawn at random, and to each later batch. */
const FIRST_BATCH_SHARE = 0.25;
const BATCH_SHARE = 0.06;

/** A trial is one setting on one seed, over all tasks. */
export interface Trials {
  /** How many seeds a setting can be given. */
  readonly seeds: number;
  /** How many trials the search may use. It may change as their cost becomes known. */
  limit(): number;
  /** Sees to it that the settings have been played on the first `seeds` seeds. */
  play(settings: readonly number[], seeds: number): Promise<void>;
  /** The settings from best to worst, judged on those seeds alone. */
  rank(settings: readonly number[], seeds: number): number[];
}

export interface SearchOutcome {
  /** Every setting that was tried, the winner first. */
  readonly ranked: readonly number[];
  /** How many seeds the winner has had. */
  readonly seeds: number;
  readonly trials: number;
}

interface Rung {
  readonly seeds: number;
  /** What it costs to get here from the rung below. */
  readonly trialsToEnter: number;
  readonly settings: Set<number>;
}

/** Such as 1, 3 and 10 seeds. */
function rungsUpTo(most: number): Rung[] {
  const seeds: number[] = [];
  for (let count = 1; 2 * count <= most; count *= RUNG_FACTOR) seeds.push(count);
  return [...seeds, most].map((count, index) => ({
    seeds: count,
    trialsToEnter: count - (seeds[index - 1] ?? 0),
    settings: new Set(),
  }));
}

export async function search(space: Space, trials: Trials): Promise<SearchOutcome> {
  const random = createRandom(0, 'tune');
  const rungs = rungsUpTo(trials.seeds);
  const trialsPerSetting = rungs.reduce(
    (sum, { trialsToEnter }, index) => sum + trialsToEnter / RUNG_FACTOR ** index,
    0,
  );
  const rankingOf = ({ settings, seeds }: Rung): number[] => trials.rank([...settings], seeds);
  const overallRanking = (): number[] => [...new Set(rungs.toReversed().flatMap(rankingOf))];
  let used = 0;

  for (let share = FIRST_BATCH_SHARE; ; share = BATCH_SHARE) {
    const usedBefore = used;
    const batch = Math.max(2, Math.floor((share * trials.limit()) / trialsPerSetting));
    let deserving = propose(space, overallRanking(), batch, random);
    for (const rung of rungs) {
      // Enough is kept back to take one setting on to the top.
      const left = trials.limit() - used - (trials.seeds - rung.seeds);
      const affordable = Math.max(used === 0 ? 1 : 0, Math.floor(left / rung.trialsToEnter));
      const entering = deserving.filter((setting) => !rung.settings.has(setting)).slice(0, affordable);
      if (entering.length > 0) await trials.play(entering, rung.seeds);
      used += entering.length * rung.trialsToEnter;
      for (const setting of entering) rung.settings.add(setting);
      deserving = rankingOf(rung).slice(0, Math.max(LEAST_PROMOTED, Math.ceil(rung.settings.size / RUNG_FACTOR)));
    }
    if (used === usedBefore) break;
  }
  const top = rungs.findLast(({ settings }) => settings.size > 0) as Rung;
  return { ranked: overallRanking(), seeds: top.seeds, trials: used };
}
