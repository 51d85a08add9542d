import { ALPHA, betterFor, distinct, formatValue, isReference, pairedDifference } from '@teamgraph/statistics';
import { pairs } from 'd3-array';
import type { Point } from './points.ts';
import type { Study } from './studies.ts';

/** Two series at one x. */
export type Meeting = readonly [first: Point, second: Point];

/** Where one series goes from behind another to ahead of it, along a numeric x axis. */
export interface Crossing {
  readonly overtaker: string;
  readonly overtaken: string;
  readonly before: Meeting;
  readonly after: Meeting;
  /** The paired difference is significant one way somewhere before, and the other way somewhere after. */
  readonly isSupported: boolean;
}

const gapAt = ([first, second]: Meeting): number => first.mean - second.mean;

/** Of every pair of series, leaving out references and points that were cut short. Supported ones come first. */
export function crossingsOf(study: Study, all: readonly Point[], metric: string): Crossing[] {
  const better = betterFor(study.options, metric, study.styles);
  if (!better) return [];
  const points = all.filter(({ series, isCutShort }) => !isCutShort && !isReference(study.options, series));
  const lines = distinct(points.map(({ series }) => series)).map((name) =>
    points.filter(({ series }) => series === name),
  );
  const isSignificant = ([first, second]: Meeting): boolean => {
    const paired = pairedDifference(first.evidence?.samples ?? [], second.evidence?.samples ?? [], metric);
    return (paired?.p ?? 1) < ALPHA && (paired?.acrossTasks?.p ?? 0) < ALPHA;
  };
  const between = (ours: readonly Point[], theirs: readonly Point[]): Crossing[] => {
    const meetings = ours
      .flatMap((first) => theirs.filter(({ x }) => x === first.x).map((second): Meeting => [first, second]))
      .filter((meeting) => Math.abs(gapAt(meeting)) > 1e-9);
    // Stretches in which the same one is ahead.
    const stretches: Meeting[][] = [];
    for (const meeting of meetings) {
      const stretch = stretches.at(-1);
      if (stretch?.[0] && gapAt(stretch[0]) * gapAt(meeting) > 0) stretch.push(meeting);
      else stretches.push([meeting]);
    }
    return pairs(stretches).map(([earlier, later]) => {
      const [before, after] = [earlier.at(-1), later[0]] as [Meeting, Meeting];
      const [ahead, behind] = gapAt(after) < 0 === (better === 'lower') ? after : [after[1], after[0]];
      return {
        ...{ overtaker: ahead.series, overtaken: behind.series, before, after },
        isSupported: earlier.some(isSignificant) && later.some(isSignificant),
      };
    });
  };
  const crossings = lines.flatMap((ours, index) => lines.slice(index + 1).flatMap((theirs) => between(ours, theirs)));
  const isBestAt = ([{ x }]: Meeting, name: string): boolean =>
    points.filter((point) => point.x === x).sort((a, b) => (better === 'lower' ? 1 : -1) * (a.mean - b.mean))[0]
      ?.series === name;
  // Among many series some means always cross by chance. Of those, only a change of the lead is worth a word.
  return crossings
    .filter((one) => one.isSupported || (isBestAt(one.before, one.overtaken) && isBestAt(one.after, one.overtaker)))
    .sort((a, b) => Number(b.isSupported) - Number(a.isSupported));
}

export function crossingText({ overtaker, overtaken, before, after, isSupported }: Crossing, axis: string): string {
  const range = `between ${formatValue(before[0].x)} and ${formatValue(after[0].x)} ${axis === 'robots' ? 'robots' : `in ${axis}`}`;
  return isSupported
    ? `${overtaker} overtakes ${overtaken} ${range}`
    : `${overtaker} may overtake ${overtaken} ${range}, but this is not settled`;
}
