import type { EpisodeEnd, EpisodeIdentity, Json } from '@teamgraph/core';

/** What statistics need of a stored result. */
export interface Sample extends EpisodeIdentity {
  readonly end: EpisodeEnd;
  readonly metrics: Readonly<Record<string, unknown>>;
  /** The model that planned, if one did. */
  readonly model?: string;
  /** The name of its grid, in an experiment that has several. */
  readonly grid?: string;
  /** The settings that its grid sweeps, with this episode's values. */
  readonly axes?: Readonly<Record<string, Json>>;
  /** The same for options of its pattern, which other patterns may lack. */
  readonly patternAxes?: Readonly<Record<string, Json>>;
}

/** A crash or a deadlock. Such an episode is counted, and never averaged. */
export function isFailed({ end }: Pick<Sample, 'end'>): boolean {
  return end === 'error' || end === 'deadlock';
}

/** Stopped by a limit, so that its steps and times are lower than they would have been. */
export function isLimited({ end }: Pick<Sample, 'end'>): boolean {
  return end === 'step-limit' || end === 'time-limit' || end === 'budget';
}

/** `null` where the episode failed or the metric is not a number. */
export function metricOf(sample: Sample, metric: string): number | null {
  const value = sample.metrics[metric];
  return typeof value === 'number' && !isFailed(sample) ? value : null;
}

/** `notifyBudget=2`. */
export function formatSetting(key: string, value: unknown): string {
  return `${key}=${typeof value === 'string' ? value : JSON.stringify(value)}`;
}

/** The pattern with its swept options, such as `gossip fanout=2`. */
function patternLabel({ pattern, patternAxes }: Sample): string {
  if (!patternAxes) return pattern;
  return [pattern, ...Object.entries(patternAxes).map(([key, value]) => formatSetting(key, value))].join(' ');
}

/** `rule-based`, or the model's or planner's name. Every figure is shown with it. */
export function plannerLabel({ planner, model }: Pick<Sample, 'planner' | 'model'>): string {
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

/** Groups in the order in which they first appear, which for stored results is the experiment's own. */
export function groupSamples<Member extends Sample>(
  samples: readonly Member[],
  dimensions: readonly string[],
): Group<Member>[] {
  const groups = new Map<string, { key: Record<string, Json>; samples: Member[] }>();
  for (const sample of samples) {
    const values = dimensions.map((dimension) => dimensionOf(sample, dimension));
    const id = JSON.stringify(values);
    const group = groups.get(id);
    if (group) group.samples.push(sample);
    else {
      const key = Object.fromEntries(dimensions.map((dimension, index) => [dimension, values[index] ?? null]));
      groups.set(id, { key, samples: [sample] });
    }
  }
  return [...groups.values()];
}
