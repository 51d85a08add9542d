import type { EpisodeEnd, EpisodeIdentity, Json } from '@teamgraph/core';
import type { MetricStyles } from './metric-styles.ts';

/** What statistics need of a stored result. */
export interface Sample extends EpisodeIdentity {
  /** Its row's id in a sweep. */
  readonly id?: string;
  readonly end: EpisodeEnd;
  readonly metrics: Readonly<Record<string, unknown>>;
  readonly metricStyles?: MetricStyles;
  /** The model that planned, if one did. */
  readonly model?: string;
  /** The profile of the surrogate planner, if that planned. */
  readonly surrogate?: string;
  /** The name of its grid, in an experiment that has several. */
  readonly grid?: string;
  /** The settings that its grid sweeps, with this episode's values. */
  readonly axes?: Readonly<Record<string, Json>>;
  /** The same for options of its pattern, which other patterns may lack. */
  readonly patternAxes?: Readonly<Record<string, Json>>;
  /** These tell apart episodes that differ in something which no grid swept. */
  readonly source?: { readonly settings: Readonly<Record<string, unknown>> };
  readonly patternOptions?: unknown;
  readonly digests?: Readonly<Record<string, string>>;
  readonly versions?: { readonly code?: string };
}

/** A crash or a deadlock. Such an episode is counted, and never averaged. */
export function isFailed({ end }: Pick<Sample, 'end'>): boolean {
  return end === 'error' || end === 'deadlock';
}

/** Stopped by a limit, or over because its jobs were lost, so that its steps and times are lower than they would have been. */
export function isLimited({ end }: Pick<Sample, 'end'>): boolean {
  return end === 'step-limit' || end === 'time-limit' || end === 'budget' || end === 'jobs-lost';
}

/** `null` where the episode failed or the metric is not a number. */
export function metricOf(sample: Sample, metric: string): number | null {
  if (metric === 'totalTokens') {
    const [input, output] = [metricOf(sample, 'inputTokens'), metricOf(sample, 'outputTokens')];
    return input === null || output === null ? null : input + output;
  }
  if (metric === 'failedActions' && !isFailed(sample)) {
    // An action that a new plan replaced has not gone wrong.
    const counts = Object.entries((sample.metrics[metric] ?? {}) as Record<string, number>);
    return counts.reduce((sum, [code, count]) => sum + (code === 'ABORTED' ? 0 : count), 0);
  }
  const value = sample.metrics[metric];
  return typeof value === 'number' && !isFailed(sample) ? value : null;
}

export const distinct = <Value>(values: Iterable<Value>): Value[] => [...new Set(values)];

/** A setting's value in words. One that an episode does not have is `unset`. */
export function formatValue(value: unknown): string {
  return typeof value === 'string' ? value : value === null || value === undefined ? 'unset' : JSON.stringify(value);
}

/** `notifyBudget=2`. */
export function formatSetting(key: string, value: unknown): string {
  return `${key}=${formatValue(value)}`;
}

export function formatSettings(settings: Readonly<Record<string, unknown>> = {}): string[] {
  return Object.entries(settings).map(([key, value]) => formatSetting(key, value));
}

/** The pattern with its swept options, such as `gossip fanout=2`. */
function patternLabel({ pattern, patternAxes }: Pick<Sample, 'pattern' | 'patternAxes'>): string {
  return [pattern, ...formatSettings(patternAxes)].join(' ');
}

/** `rule-based`, or the model's or planner's name. Every figure is shown with it. */
export function plannerLabel({ planner, model, surrogate }: Pick<Sample, 'planner' | 'model' | 'surrogate'>): string {
  if (surrogate !== undefined) return `surrogate ${surrogate}`;
  return planner === 'rules' ? 'rule-based' : model ? `model ${model}` : `planner ${planner}`;
}

/** A sample's value on a dimension: `env`, `task`, `robots`, `pattern`, `planner`, `seed`, `grid` or a swept key. */
export function dimensionOf(sample: Sample, dimension: string): Json {
  switch (dimension) {
    case 'pattern':
      return patternLabel(sample);
    case 'planner':
      return plannerLabel(sample);
    case 'env':
    case 'task':
    case 'robots':
    case 'seed':
    case 'grid':
      return sample[dimension] ?? null;
    default:
      return sample.axes?.[dimension] ?? sample.patternAxes?.[dimension] ?? null;
  }
}

/** The swept keys that are not options of a pattern. */
export function axisNames(samples: readonly Sample[]): string[] {
  const names = new Set<string>();
  for (const { axes } of samples) for (const name in axes) names.add(name);
  return [...names];
}

export interface Group<Member extends Sample = Sample> {
  /** The value of each dimension grouped by. */
  readonly key: Readonly<Record<string, Json>>;
  readonly samples: readonly Member[];
}

function isSameCell(first: Sample, second: Sample): boolean {
  return (
    first.task === second.task &&
    first.robots === second.robots &&
    first.pattern === second.pattern &&
    first.planner === second.planner &&
    first.model === second.model &&
    first.surrogate === second.surrogate &&
    first.env === second.env &&
    first.grid === second.grid &&
    first.axes === second.axes &&
    first.patternAxes === second.patternAxes &&
    first.source === second.source
  );
}

/**
 * Splits the samples into runs of neighbours that differ in nothing but their seed. Stored rows come in long runs, so
 * what is the same for a whole run need be worked out only once.
 */
export function runsOf<Member extends Sample>(samples: readonly Member[]): [Member, ...Member[]][] {
  const runs: [Member, ...Member[]][] = [];
  for (const sample of samples) {
    const run = runs.at(-1);
    if (run && isSameCell(run[0], sample)) run.push(sample);
    else runs.push([sample]);
  }
  return runs;
}

/** The styles that these episodes declare for their own metrics. */
export function stylesOf(samples: readonly Sample[]): MetricStyles {
  return Object.assign({}, ...distinct(samples.map(({ metricStyles }) => metricStyles)));
}

/** Groups in the order in which they first appear, which for stored results is the experiment's own. */
export function groupSamples<Member extends Sample>(
  samples: readonly Member[],
  dimensions: readonly string[],
): Group<Member>[] {
  const groups = new Map<string, { key: Record<string, Json>; samples: Member[] }>();
  const runs = dimensions.includes('seed') ? samples.map((sample): [Member] => [sample]) : runsOf(samples);
  for (const run of runs) {
    const values = dimensions.map((dimension) => dimensionOf(run[0], dimension));
    const id = JSON.stringify(values);
    let group = groups.get(id);
    if (!group) {
      group = { key: Object.fromEntries(dimensions.map((name, index) => [name, values[index] ?? null])), samples: [] };
      groups.set(id, group);
    }
    for (const sample of run) group.samples.push(sample);
  }
  return [...groups.values()];
}
