import { InputError, type Json } from '@teamgraph/core';
import { type FlatSettings, findSetting, replacesKey, type SettingSchemas } from '@teamgraph/episodes';
import type { z } from 'zod';
import { isRange, valuesInRange } from './ranges.ts';

const MAX_CELLS = 100_000;

/** One value for every setting. */
export interface Point {
  readonly settings: FlatSettings;
  readonly axes?: Readonly<Record<string, Json>>;
  readonly patternAxes?: Readonly<Record<string, Json>>;
}

/** A list or a range is an axis, unless the setting itself takes it, as `teams` does some lists. */
function valuesOf(key: string, value: unknown, schema: z.ZodType): Json[] {
  const issuesOf = (candidate: unknown): z.core.$ZodIssue[] =>
    schema.safeParse({ [key]: candidate }).error?.issues.filter(({ path }) => path[0] === key) ?? [];
  const accepts = (candidate: unknown): boolean => issuesOf(candidate).length === 0;
  if (isRange(value) && !accepts(value)) return valuesInRange(key, value, accepts);
  if (!Array.isArray(value) || value.length === 0) return [value as Json];
  const issues = issuesOf(value);
  const isAxis = issues.some(({ path }) => path.length === 1) || (issues.length > 0 && accepts(value[0]));
  return isAxis ? value : [value];
}

/**
 * Every combination of the values of the settings that these plug-ins have; others are skipped. `own` are a `patterns`
 * entry's, and replace the grid's.
 */
export function expandAxes(grid: FlatSettings, own: FlatSettings, schemas: SettingSchemas, showsOwn: boolean): Point[] {
  let points: Point[] = [{ settings: {} }];
  const inherited = Object.entries(grid).filter(([key]) => !Object.keys(own).some((over) => replacesKey(over, key)));
  for (const [written, value] of [...inherited, ...Object.entries(own)]) {
    const target = findSetting(written, schemas);
    const [owner] = target?.owners ?? [];
    const schema = owner && schemas[owner].schema;
    if (!target || !schema) continue;
    const key = target.spelled;
    const isOwn = Object.hasOwn(own, written);
    const values = valuesOf(target.key, value, schema);
    const shelf = isOwn || owner === 'pattern' ? 'patternAxes' : 'axes';
    const isShown = values.length > 1 || (isOwn && showsOwn);
    points = points.flatMap((point) =>
      values.map((one) => ({
        ...point,
        settings: { ...point.settings, [key]: one },
        ...(isShown && { [shelf]: { ...point[shelf], [key]: one } }),
      })),
    );
    if (points.length > MAX_CELLS) throw new InputError(`the axes make more than ${MAX_CELLS} combinations`);
  }
  return points;
}
