import type { MetricStyle } from '@teamgraph/core';
import { distinct, isFailed, type Sample } from './samples.ts';
import { countEnds, meanOf } from './summary.ts';

/** One row of a table, or one point of a figure. */
export interface Contestant {
  readonly name: string;
  readonly samples: readonly Sample[];
}

/** Rows that ran into the same limit can be compared if they got about as far. */
const COMPLETION_TOLERANCE = 0.05;
/** For an episode that did not finish, these measure only the limit. */
const TIMES_TO_FINISH = ['steps', 'missionSeconds'];

/** How much of their work some episodes did. */
interface Extent {
  readonly tasks: number;
  readonly failedShare: number;
  readonly limitedShare: number;
  readonly completion: number;
}

/** It is the same for every metric of a table, and of its figures. */
const knownExtents = new WeakMap<readonly Sample[], Extent>();

function extentOf(samples: readonly Sample[]): Extent {
  const known = knownExtents.get(samples);
  if (known) return known;
  const { episodes, failed, limited } = countEnds(samples);
  const extent = {
    tasks: distinct(samples.filter((sample) => !isFailed(sample)).map(({ task }) => task)).length,
    failedShare: failed / episodes,
    limitedShare: limited / (episodes - failed),
    completion: meanOf(samples, 'completionRate') ?? 0,
  };
  knownExtents.set(samples, extent);
  return extent;
}

/**
 * The rows whose mean may look good only because they did less than another: they failed more often, or lack some of
 * its tasks. Where lower is better, a limit flatters too, since it lowers whatever adds up over an episode.
 */
export function cutShortAmong(
  contestants: readonly Contestant[],
  metric: string,
  better: MetricStyle['better'],
): string[] {
  const rows = contestants
    .map(({ name, samples }) => ({ name, ...extentOf(samples) }))
    .filter(({ tasks }) => tasks > 0);
  // An environment's own measure, such as a mean time to rescue, need not grow with the episode.
  const addsUp = !Object.hasOwn(contestants[0]?.samples[0]?.metricStyles ?? {}, metric);
  const isFlatteredByLimit = (row: (typeof rows)[number]): boolean =>
    better === 'lower' &&
    row.limitedShare > 0 &&
    (TIMES_TO_FINISH.includes(metric) ||
      rows.some(
        (other) =>
          (addsUp && row.limitedShare > other.limitedShare) || row.completion < other.completion - COMPLETION_TOLERANCE,
      ));
  return rows
    .filter(
      (row) =>
        isFlatteredByLimit(row) || rows.some((other) => row.failedShare > other.failedShare || row.tasks < other.tasks),
    )
    .map(({ name }) => name);
}
