import { bisector } from 'd3-array';

export interface Instant {
  readonly timeMs: number;
}

export interface Stretch {
  readonly startMs: number;
  /** `Infinity` while it lasts. */
  endMs: number;
}

const byTime = bisector((item: Instant) => item.timeMs);
const byStart = bisector((item: Stretch) => item.startMs);
const byEnd = bisector((item: Stretch) => item.endMs);

/** How many of the items, which are in order, have happened by `timeMs`. */
export function countUntil(items: readonly Instant[], timeMs: number): number {
  return byTime.right(items, timeMs);
}

export function latestAt<Item extends Instant>(items: readonly Item[], timeMs: number): Item | undefined {
  return items[countUntil(items, timeMs) - 1];
}

/** Both ends included. */
export function between<Item extends Instant>(items: readonly Item[], fromMs: number, toMs: number): Item[] {
  return items.slice(byTime.left(items, fromMs), countUntil(items, toMs));
}

/** The last stretch to have begun by `timeMs`, ended or not. */
export function latestBegun<Item extends Stretch>(items: readonly Item[], timeMs: number): Item | undefined {
  return items[byStart.right(items, timeMs) - 1];
}

export function stretchAt<Item extends Stretch>(items: readonly Item[], timeMs: number): Item | undefined {
  const item = latestBegun(items, timeMs);
  return item && timeMs < item.endMs ? item : undefined;
}

/** Of stretches that follow one another, those that share some time with the range. */
export function overlapping<Item extends Stretch>(items: readonly Item[], fromMs: number, toMs: number): Item[] {
  return items.slice(byEnd.right(items, fromMs), byStart.left(items, toMs));
}
