import type { EventOf } from './events.ts';

/** Each point is a time in seconds, and the completion rate from then on. It is 0 before the first. */
export type CompletionCurve = readonly (readonly [seconds: number, completionRate: number])[];

/** Every stored row holds a curve, so a long one is thinned. */
const MAX_POINTS = 24;
const MAX_KEPT_CHANGES = 4096;

type Change = EventOf<'progress'>;

function lastInEachPart(changes: readonly Change[], partMs: number): Change[] {
  return [...new Map(changes.map((change) => [Math.ceil(change.timeMs / partMs), change])).values()];
}

/** Adds to the list. In a mission that never ends it is thinned now and then, though far less than the curve is. */
export function addChange(changes: Change[], change: Change): void {
  if (changes.push(change) <= MAX_KEPT_CHANGES) return;
  changes.splice(0, Infinity, ...lastInEachPart(changes, Math.max(1, (2 * change.timeMs) / MAX_KEPT_CHANGES)));
}

/** Every change of the completion rate or, of too many, the last in each equal part of the mission. */
export function completionCurveOf(changes: readonly Change[], endMs: number): CompletionCurve {
  const partMs = changes.length > MAX_POINTS ? endMs / MAX_POINTS : 1;
  return lastInEachPart(changes, partMs).flatMap(({ timeMs, completionRate }, index): CompletionCurve => {
    const isNews = completionRate !== null && (index > 0 || completionRate > 0);
    return isNews ? [[timeMs / 1000, Math.round(completionRate * 1000) / 1000]] : [];
  });
}
