import type { EventOf } from './events.ts';

/** Each point is a time in seconds, and the completion rate from then on. It is 0 before the first. */
export type CompletionCurve = readonly (readonly [seconds: number, completionRate: number])[];

/** Every stored row holds a curve, so a long one is thinned. */
const MAX_POINTS = 24;

/** Every change of the completion rate or, of too many, the last in each equal part of the mission. */
export function completionCurveOf(changes: readonly EventOf<'progress'>[], endMs: number): CompletionCurve {
  const partMs = changes.length > MAX_POINTS ? endMs / MAX_POINTS : 1;
  const lastInPart = new Map(changes.map((change) => [Math.ceil(change.timeMs / partMs), change]));
  return [...lastInPart.values()].flatMap(({ timeMs, completionRate }, index): CompletionCurve => {
    const isNews = completionRate !== null && (index > 0 || completionRate > 0);
    return isNews ? [[timeMs / 1000, Math.round(completionRate * 1000) / 1000]] : [];
  });
}
