import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { findName, type Path, type Place, requireName, validate } from '@teamgraph/core';
import { readDataFile } from '@teamgraph/core/files';
import { type FlatSettings, isPluginFile, mapPaths, portablePath, replacesKey } from '@teamgraph/episodes';
import type { LlmOptions } from '@teamgraph/planners';
import { z } from 'zod';
import { presetsFolder } from '../locations.ts';
import { keysTakenOver, without } from './overrides.ts';

export const MAX_SEEDS = 1_000_000;
const DEFAULT_SEEDS = 10;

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
    firstSeed: z.int().min(0),
    planner: oneOrMore(text),
    variants: oneOrMore(variant),
    metrics: oneOrMore(text),
    table: tableOptionsSchema,
  })
  .partial().shape;
const gridSchema = withSettings(gridShape);
export const budgetSchema = z
  .strictObject({ calls: z.int().min(1), tokens: z.int().min(1), cost: z.number().positive() })
  .partial();
const boundsSchema = z
  .strictObject({ min: z.number(), max: z.number() })
  .partial()
  .refine(
    ({ min, max }) => (min ?? max) !== undefined && (min ?? -Infinity) <= (max ?? Infinity),
    'give min, max, or both in order',
  );
export const tuneSchema = z
  .strictObject({
    objective: text,
    better: z.enum(['lower', 'higher']),
    limits: z.record(z.string(), z.union([z.number(), boundsSchema])),
    averageOver: oneOrMore(text),
    searchEpisodes: z.int().min(1),
    confirmSeeds: z.int().min(2).max(MAX_SEEDS),
  })
  .partial();
export type TuneSection = z.output<typeof tuneSchema>;
const experimentShape = {
  ...gridShape,
  budget: budgetSchema.optional(),
  tune: tuneSchema.optional(),
  description: text.optional(),
  grids: oneOrMore(gridSchema).optional(),
};
export const experimentSchema = withSettings(experimentShape);

export const experimentKeys = Object.keys(experimentShape);
export type GridData = z.output<typeof gridSchema>;

export interface Grid {
  /** Left out when the experiment is one grid. */
  readonly name?: string;
  /** With what it takes over from the top of the file. */
  readonly data: GridData;
  readonly seeds: readonly number[];
  /** Patterns that run beside those of `data`, or beside the default one. */
  readonly addedPatterns: readonly string[];
  /** Whether the user has given this key over the file. */
  isForced(key: string): boolean;
  /** By model and server, the strictest output mode that may be asked for. */
  readonly outputModes?: Readonly<Record<string, NonNullable<LlmOptions['outputMode']>>>;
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
  readonly tune?: TuneSection;
  /** Where something at the top of the file was written. */
  placeOf(path: Path): Place;
  readonly grids: readonly Grid[];
  /** What the user gave over the file, as given. */
  readonly overrides: FlatSettings;
}

/** What a command may change of an experiment, beside its keys. */
export interface ExperimentChanges {
  /** Limits for the whole sweep, over those of the file. */
  readonly budget?: Partial<NonNullable<Experiment['budget']>>;
  /** Names or files of patterns that join every grid. */
  readonly addPatterns?: readonly string[];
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

/** The limits that are given, over the others. */
export function budgetOver(base: Experiment['budget'], top: ExperimentChanges['budget']): Experiment['budget'] {
  const limits = [base, top]
    .flatMap((budget) => Object.entries(budget ?? {}))
    .filter(([, limit]) => limit !== undefined);
  return limits.length > 0 ? Object.fromEntries(limits) : undefined;
}

const has = (data: object, key: PropertyKey | undefined): boolean =>
  Object.keys(data).some((over) => (experimentKeys.includes(over) ? over === key : replacesKey(over, String(key))));

function over(base: GridData, top: GridData): GridData {
  return { ...Object.fromEntries(Object.entries(base).filter(([key]) => !has(top, key))), ...top };
}

/** The grid with `forced` in place of whatever it says of those keys: at its top, in a variant or for one pattern. */
function force(data: GridData, forced: GridData): GridData {
  const keys = keysTakenOver(forced, data).filter((key) => key === 'planner' || !experimentKeys.includes(key));
  const kept = without(data, keys);
  // `pattern.KEY` leaves a bare `KEY` to the other parts that have it.
  const shared = Object.entries(data).filter(([key]) => !keys.some((taken) => replacesKey(taken, key)));
  const top = { ...Object.fromEntries(shared), ...kept };
  if (data.patterns) top.patterns = data.patterns.map((entry) => without(entry, keys));
  if (data.variants) top.variants = data.variants.map((entry) => without(entry, keys));
  return over(top, forced);
}

/** With `firstSeed`, a list says only how many seeds there are. */
function seedsOf({ seeds = DEFAULT_SEEDS, firstSeed }: GridData): number[] {
  if (typeof seeds !== 'number' && firstSeed === undefined) return [...new Set(seeds)];
  const length = typeof seeds === 'number' ? seeds : new Set(seeds).size;
  return Array.from({ length }, (_, index) => (firstSeed ?? 1) + index);
}

/** Reads a preset, a YAML or JSON file, or the same as an object. `overrides` replace those keys wherever they stand. */
export function readExperiment(
  reference: string | object,
  overrides: object = {},
  changes: ExperimentChanges = {},
): Experiment {
  const { value, placeOf, file } = load(reference);
  const { name, description, grids = [{}], table, budget, tune, ...common } = value;
  const given = Object.fromEntries(Object.entries(overrides).filter(([, one]) => one !== undefined));
  const forced = validate(gridSchema, mapPaths(given, '.'));
  const folder = file && !file.startsWith(presetsFolder) ? dirname(file) : resolve();
  const addedPatterns = (changes.addPatterns ?? []).map((one) => (isPluginFile(one) ? portablePath(folder, one) : one));
  return {
    name: name ?? (file ? basename(file, extname(file)) : 'experiment'),
    description,
    folder,
    table,
    budget: budgetOver(budget, changes.budget),
    tune,
    placeOf,
    overrides: given,
    grids: grids.map((own, index) => ({
      name: value.grids && (own.name ?? `grid ${index + 1}`),
      data: force(over(common, own), forced),
      seeds: seedsOf(over(over(common, own), forced)),
      addedPatterns,
      isForced: (key) => has(forced, key),
      placeOf: (path) => (has(forced, path[0]) ? {} : placeOf(has(own, path[0]) ? ['grids', index, ...path] : path)),
    })),
  };
}
