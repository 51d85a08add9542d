import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { findName, type Path, type Place, requireName, validate } from '@teamgraph/core';
import { readDataFile } from '@teamgraph/core/files';
import { mapPaths } from '@teamgraph/episodes';
import { z } from 'zod';
import { presetsFolder } from '../locations.ts';

export const MAX_SEEDS = 1_000_000;

const text = z.string().trim().min(1);
const oneOrMore = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(1));

/** These keys in any letter case. All others are settings, which only the plug-ins can judge. */
function withSettings<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape, z.core.$loose>>> {
  const spell = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const spelled = (key: string): string => {
      const name = findName(key, Object.keys(shape));
      return name === undefined || name in value ? key : name;
    };
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [spelled(key), inner]));
  };
  return z.preprocess(spell, z.looseObject(shape));
}

export const tableOptionsSchema = z
  .strictObject({
    metrics: oneOrMore(text),
    extraMetrics: oneOrMore(text),
    compare: text,
    baseline: z.coerce.string(),
    spread: z.enum(['interval', 'sd']),
    byTask: z.boolean(),
    references: oneOrMore(text),
    rankBy: text,
    better: z.record(z.string(), z.enum(['lower', 'higher'])),
  })
  .partial();

const patternEntry = z.preprocess(
  (value) => (typeof value === 'string' ? { pattern: value } : value),
  withSettings({ pattern: text, label: text.optional() }),
);
const variant = withSettings({ label: text, planner: text.optional() });

const gridShape = z
  .object({
    name: text,
    env: oneOrMore(text),
    tasks: oneOrMore(text),
    robots: oneOrMore(z.int().min(1)),
    patterns: oneOrMore(patternEntry),
    seeds: z.union([z.int().min(1).max(MAX_SEEDS), z.array(z.int().min(0)).min(1)]),
    planner: oneOrMore(text),
    variants: oneOrMore(variant),
    metrics: oneOrMore(text),
    table: tableOptionsSchema,
  })
  .partial().shape;
const gridSchema = withSettings(gridShape);
const budgetSchema = z
  .strictObject({ calls: z.int().min(1), tokens: z.int().min(1), cost: z.number().positive() })
  .partial();
const experimentShape = {
  ...gridShape,
  budget: budgetSchema.optional(),
  description: text.optional(),
  grids: oneOrMore(gridSchema).optional(),
};
const experimentSchema = withSettings(experimentShape);

export const experimentKeys = Object.keys(experimentShape);
export type GridData = z.output<typeof gridSchema>;

export interface Grid {
  /** Left out when the experiment is one grid. */
  readonly name?: string;
  /** With what it takes over from the top of the file. */
  readonly data: GridData;
  /** Where a key of `data`, or something under it, was written. */
  placeOf(path: Path): Place;
}

export interface Experiment {
  readonly name: string;
  readonly description?: string;
  /** Absolute. Its paths lead from here. */
  readonly folder: string;
  /** Limits on what the whole sweep spends on models. */
  readonly budget?: z.output<typeof budgetSchema>;
  readonly table?: GridData['table'];
  readonly grids: readonly Grid[];
}

export function presetNames(): string[] {
  return readdirSync(presetsFolder)
    .map((file) => basename(file, '.yaml'))
    .sort();
}

function load(
  reference: string | object,
): { value: z.output<typeof experimentSchema>; file?: string } & Pick<Grid, 'placeOf'> {
  if (typeof reference !== 'string') return { value: validate(experimentSchema, reference), placeOf: () => ({}) };
  const isFile = !findName(reference, presetNames()) && (extname(reference) !== '' || existsSync(reference));
  const file = isFile
    ? resolve(reference)
    : join(presetsFolder, `${requireName('preset', reference, presetNames())}.yaml`);
  return { ...readDataFile(file, experimentSchema), file };
}

/** Reads a preset, a YAML or JSON file, or the same as an object. `overrides` replace those keys in every grid. */
export function readExperiment(reference: string | object, overrides: object = {}): Experiment {
  const { value, placeOf, file } = load(reference);
  const { name, description, grids = [{}], table, budget, ...common } = value;
  const forced = validate(gridSchema, mapPaths({ ...overrides }, '.'));
  const has = (data: object, key: PropertyKey | undefined): boolean =>
    findName(String(key), Object.keys(data)) !== undefined;
  const over = (base: GridData, top: GridData): GridData => ({
    ...Object.fromEntries(Object.entries(base).filter(([key]) => !has(top, key))),
    ...top,
  });
  return {
    name: name ?? (file ? basename(file, extname(file)) : 'experiment'),
    description,
    folder: file && !file.startsWith(presetsFolder) ? dirname(file) : resolve(),
    table,
    budget,
    grids: grids.map((own, index) => ({
      name: value.grids && (own.name ?? `grid ${index + 1}`),
      data: over(over(common, own), forced),
      placeOf: (path) => (has(forced, path[0]) ? {} : placeOf(has(own, path[0]) ? ['grids', index, ...path] : path)),
    })),
  };
}
