import {
  ALPHA,
  cutShortAmong,
  distinct,
  type Interval,
  meanOf,
  pairedDifference,
  plannerLabel,
  type Sample,
} from '@teamgraph/statistics';
import type { Cell, Portion } from '../sweep/cell.ts';
import { episodesIn } from '../sweep/jobs.ts';
import type { SweepPlan } from '../sweep/plan.ts';
import { type Candidate, conditionAxes } from './candidates.ts';
import { brokenLimits, type Goal } from './goal.ts';

const DEFAULTS = 'defaults';
const TUNED = 'tuned';

/** The winner beside the defaults, on seeds that the search never saw. No other figure of `tune` is free of its luck. */
export interface Confirmation {
  readonly firstSeed: number;
  readonly seeds: number;
  /** Who planned, in the words of a table's title. */
  readonly planners: readonly string[];
  /** The objective's means. `null` where no episode has it. */
  readonly tuned: number | null;
  readonly defaults: number | null;
  /** Tuned minus defaults, paired by task and seed, with its 95% t interval. */
  readonly difference: number | null;
  readonly interval: Interval | null;
  readonly p: number | null;
  /** Whether the winner is significantly better, keeps the limits, and did not get there by doing less. */
  readonly isGain: boolean;
  /** What speaks against the winner on these seeds, in words. */
  readonly objections: readonly string[];
  /** The limits that the defaults break. */
  readonly defaultsBreak: readonly string[];
}

/** A sweep of two rows, which `report` can show like any other. */
export function confirmationPlan(
  searched: SweepPlan,
  sides: { readonly defaults: Candidate; readonly tuned: Candidate },
  averaged: readonly string[],
  { objective, better, limits }: Goal,
  seeds: readonly number[],
): SweepPlan {
  const portionsOf = (label: typeof DEFAULTS | typeof TUNED): Portion[] =>
    sides[label].cells.map(({ id, identity, record }) => {
      const axes = averaged.length > 0 ? conditionAxes(record, averaged) : undefined;
      const cell: Cell = {
        id: `${id}${label}`,
        identity,
        record: { ...record, pattern: label, axes, patternAxes: undefined },
      };
      return { cell, seeds };
    });
  const portions = [...portionsOf(DEFAULTS), ...portionsOf(TUNED)];
  const metrics = [...new Set(['completionRate', objective, ...limits.map(({ metric }) => metric)])];
  const table = { metrics, baseline: DEFAULTS, better: { [objective]: better } };
  return { ...searched, portions, episodes: episodesIn(portions), table, gridTables: {} };
}

export function confirm(samples: readonly Sample[], goal: Goal, seeds: readonly number[]): Confirmation {
  const { objective, better } = goal;
  const sideOf = (name: string): { name: string; samples: Sample[] } => ({
    name,
    samples: samples.filter(({ pattern }) => pattern === name),
  });
  const [tuned, defaults] = [sideOf(TUNED), sideOf(DEFAULTS)];
  const {
    difference = null,
    interval = null,
    p = null,
  } = pairedDifference(tuned.samples, defaults.samples, objective) ?? {};
  const objections = brokenLimits(tuned.samples, goal);
  if (cutShortAmong([tuned, defaults], objective, better).includes(TUNED)) {
    objections.push(`some of its episodes failed or were cut short, which flatters its ${objective}`);
  }
  const isBetter = difference !== null && (better === 'lower' ? difference < 0 : difference > 0);
  return {
    firstSeed: seeds[0] ?? 0,
    seeds: seeds.length,
    planners: distinct(samples.map(plannerLabel)),
    tuned: meanOf(tuned.samples, objective),
    defaults: meanOf(defaults.samples, objective),
    difference,
    interval,
    p,
    isGain: isBetter && p !== null && p < ALPHA && objections.length === 0,
    objections,
    defaultsBreak: brokenLimits(defaults.samples, goal),
  };
}
