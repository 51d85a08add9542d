import type { Json } from '@teamgraph/core';
import { axisNames, distinct, groupSamples, runsOf, type Sample } from './samples.ts';

type Settings = Record<string, Json>;

/** Where a model's replies come from and go, which changes nothing in an episode. `model` is in the planner's label. */
const NOT_CONDITIONS = ['model', 'apiKeyVariable', 'concurrency', 'cache'];

/** All that was given for an episode and is no axis yet: what any pattern would share, and its pattern's own. */
function givenFor(sample: Sample): { axes: Settings; patternAxes: Settings } {
  const { source, patternOptions, digests = {}, versions, axes = {}, patternAxes = {} } = sample;
  const files = Object.entries(digests).flatMap(([part, digest]) => (part === 'task' ? [] : [[`${part}File`, digest]]));
  const given = [...Object.entries(source?.settings ?? {}), ...files, ['code', versions?.code ?? null]] as [
    string,
    Json,
  ][];
  const unswept = given.filter(([key]) => !NOT_CONDITIONS.includes(key) && !(key in axes) && !(key in patternAxes));
  const isPatterns = ([key]: [string, Json]): boolean =>
    key === 'patternFile' || key.startsWith('pattern.') || key in Object(patternOptions);
  return {
    axes: Object.fromEntries(unswept.filter((entry) => !isPatterns(entry))),
    patternAxes: Object.fromEntries(unswept.filter(isPatterns)),
  };
}

/** For each of these episodes, what it has of the settings in which they differ. */
function differing(heads: readonly Sample[], shelf: 'axes' | 'patternAxes'): [Sample, Settings][] {
  const given = heads.map((head): [Sample, Settings] => [head, givenFor(head)[shelf]]);
  const keys = distinct(given.flatMap(([, settings]) => Object.keys(settings))).filter(
    (key) => distinct(given.map(([, settings]) => JSON.stringify(settings[key]))).length > 1,
  );
  return given.map(([head, settings]) => [
    head,
    Object.fromEntries(Object.entries(settings).filter(([key]) => keys.includes(key))),
  ]);
}

/**
 * Makes an axis of every difference that would otherwise be averaged away, as between results that `run --json` wrote
 * into one file. In a sweep, what a label or a variant stands for is meant to differ between its rows.
 */
export function withHiddenAxes<Member extends Sample>(samples: readonly Member[]): Member[] {
  const runs = runsOf(samples);
  const heads = runs.map(([head]) => head);
  const table = ['grid', 'env', 'robots', 'planner', ...axisNames(heads)];
  const found = (shelf: 'axes' | 'patternAxes', dimensions: readonly string[]): Map<Sample, Settings> =>
    new Map(groupSamples(heads, dimensions).flatMap((group) => differing(group.samples, shelf)));
  const shared = found('axes', heads.every(({ id }) => id !== undefined) ? [...table, 'pattern'] : table);
  const own = found('patternAxes', [...table, 'pattern']);
  return runs.flatMap((run) => {
    const [head] = run;
    const [axes, patternAxes] = [shared.get(head) ?? {}, own.get(head) ?? {}];
    if (Object.keys({ ...axes, ...patternAxes }).length === 0) return run;
    const shelves = { axes: { ...head.axes, ...axes }, patternAxes: { ...head.patternAxes, ...patternAxes } };
    return run.map((sample) => ({ ...sample, ...shelves }));
  });
}
