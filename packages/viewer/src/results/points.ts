import type { Json } from '@teamgraph/core';
import {
  betterFor,
  type Contestant,
  cutShortAmong,
  isLimited,
  isReference,
  pairedDifference,
  rank,
  type Sample,
  summarize,
} from '@teamgraph/statistics';
import type { Cell, Panel } from './chart.ts';
import type { Study } from './studies.ts';

/** The episodes behind a number. */
export interface Evidence {
  readonly title: string;
  readonly metric?: string;
  readonly samples: readonly Sample[];
}

/** One mean, or one difference of means, in a figure. */
export interface Point {
  readonly series: string;
  readonly x: Json;
  /** Its place in words. */
  readonly where: string;
  readonly mean: number;
  readonly low?: number;
  readonly high?: number;
  /** A mean that includes episodes which were cut short, or a difference that is not significant. */
  readonly isHollow?: boolean;
  /** It may look good only because its episodes did less. */
  readonly isCutShort?: boolean;
  /** Left out for a published figure. */
  readonly evidence?: Evidence;
}

const rivalsIn = ({ contestants }: Cell, { options }: Study): Contestant[] =>
  contestants.filter(({ name }) => !isReference(options, name));

function placed({ x, where }: Cell, { name, samples }: Contestant, metric: string): Omit<Point, 'mean'> {
  return { series: name, x, where, evidence: { title: [name, where].filter(Boolean).join(', '), metric, samples } };
}

export function meanPoints(study: Study, { cells }: Panel, metric: string): Point[] {
  const better = betterFor(study.options, metric, study.styles);
  // Lost jobs are a true outcome where the measure is what was achieved.
  const isLowered = (sample: Sample): boolean =>
    isLimited(sample) && (better !== 'higher' || sample.end !== 'jobs-lost');
  return cells.flatMap((cell) => {
    const cutShort = cutShortAmong(cell.contestants, metric, better);
    return cell.contestants.flatMap((contestant) => {
      const { mean, interval } = summarize(contestant.samples, metric);
      if (mean === null) return [];
      const isCutShort = cutShort.includes(contestant.name);
      const isHollow = isCutShort || contestant.samples.some(isLowered);
      return [{ ...placed(cell, contestant, metric), mean, ...interval, isCutShort, isHollow }];
    });
  });
}

/** Each series minus the reference, on the episodes that both have. */
export function differencePoints(study: Study, { cells }: Panel, metric: string, reference: string): Point[] {
  const better = betterFor(study.options, metric, study.styles);
  return cells.flatMap((cell) => {
    const base = cell.contestants.find(({ name }) => name === reference);
    if (!base) return [];
    const cutShort = cutShortAmong(cell.contestants, metric, better);
    const { comparisons = [] } = rank(rivalsIn(cell, study), metric, better ?? 'lower') ?? {};
    return cell.contestants.flatMap((contestant) => {
      const paired = contestant !== base && pairedDifference(contestant.samples, base.samples, metric);
      if (!paired) return [];
      const names = [contestant.name, reference];
      const isCutShort = names.some((name) => cutShort.includes(name));
      const tested = comparisons.find(({ first, second }) => names.includes(first) && names.includes(second));
      const isHollow = isCutShort || !tested?.isSignificant;
      return [
        { ...placed(cell, contestant, metric), mean: paired.difference, ...paired.interval, isCutShort, isHollow },
      ];
    });
  });
}
