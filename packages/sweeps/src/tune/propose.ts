import type { Random } from '@teamgraph/core';

/** The settings to choose from. Each has, on every dimension, the place of its value among that dimension's. */
export interface Space {
  readonly points: readonly (readonly number[])[];
  /** Whether a dimension's values are numbers, in order, so that neighbours are likely to do alike. */
  readonly isOrdered: readonly boolean[];
}

/** The share of the settings tried so far that count as good. */
const GOOD_SHARE = 0.15;
/** How much a setting says about the values next to its own. */
const NEIGHBOUR_WEIGHT = 0.3;
const LEADERS = 3;

/** How often each value of each dimension occurs among these settings, as if each had also occurred once. */
function frequencies({ points, isOrdered }: Space, settings: readonly number[]): ((value: number) => number)[] {
  return isOrdered.map((ordered, dimension) => {
    const counts = new Map<number, number>();
    const count = (value: number): number => counts.get(value) ?? 0;
    for (const setting of settings) {
      const value = points[setting]?.[dimension] ?? 0;
      counts.set(value, count(value) + 1);
    }
    const nearby = (value: number): number => (ordered ? NEIGHBOUR_WEIGHT * (count(value - 1) + count(value + 1)) : 0);
    return (value) => (1 + count(value) + nearby(value)) / (counts.size + settings.length);
  });
}

/**
 * Untried settings that look promising, given the tried ones from best to worst. A setting looks as good as its values
 * are more common among the best than among the rest. That misses values which are good only together, so half of the
 * choices differ from a leader in a single value.
 */
export function propose(space: Space, ranked: readonly number[], count: number, random: Random): number[] {
  const tried = new Set(ranked);
  const untried = random.shuffle([...space.points.keys()].filter((setting) => !tried.has(setting)));
  if (ranked.length === 0) return untried.slice(0, count);
  const split = Math.ceil(GOOD_SHARE * ranked.length);
  const [good, poor] = [frequencies(space, ranked.slice(0, split)), frequencies(space, ranked.slice(split))];
  const pointOf = (setting: number): readonly number[] => space.points[setting] ?? [];
  const promise = (setting: number): number =>
    pointOf(setting).reduce((odds, value, at) => (odds * (good[at]?.(value) ?? 1)) / (poor[at]?.(value) ?? 1), 1);
  const ordered = untried
    .map((setting) => ({ setting, promise: promise(setting) }))
    .sort((first, second) => second.promise - first.promise)
    .map(({ setting }) => setting);
  const leaders = ranked.slice(0, LEADERS).map(pointOf);
  const isBesideLeader = (setting: number): boolean =>
    leaders.some((leader) => pointOf(setting).filter((value, at) => value !== leader[at]).length === 1);
  const beside = ordered.filter(isBesideLeader).slice(0, Math.floor(count / 2));
  return [...new Set([...beside, ...ordered])].slice(0, count);
}
