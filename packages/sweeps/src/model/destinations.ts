import { validate } from '@teamgraph/core';
import { type FlatSettings, splitKey } from '@teamgraph/episodes';
import { destinationsOf, type LlmOptions, llmOptionsSchema } from '@teamgraph/planners';
import type { Cell } from '../sweep/cell.ts';

/** Where a model's calls go. */
export interface Destination {
  readonly model: string;
  readonly baseUrl: string;
  /** The environment variable whose value is sent there as the key, if any is. */
  readonly keyVariable?: string;
}

/** The LLM planner's share of an episode's settings. `planner.KEY` comes before `KEY`. */
export function modelOptionsOf(settings: FlatSettings): LlmOptions {
  const valuesUnder = (owner: string | undefined): [string, unknown][] =>
    Object.entries(settings).flatMap(([written, value]) => {
      const [named, key] = splitKey(written);
      return named === owner && key in llmOptionsSchema.shape ? [[key, value] as [string, unknown]] : [];
    });
  return Object.fromEntries([...valuesUnder(undefined), ...valuesUnder('planner')]);
}

export function destinationsOfCell({ record }: Pick<Cell, 'record'>): Destination[] {
  return destinationsOf(validate(llmOptionsSchema, modelOptionsOf(record.source.settings)));
}

export function describeDestination({ model, baseUrl, keyVariable }: Destination): string {
  return `calls to ${model} go to ${baseUrl}, with ${keyVariable ? `the key in ${keyVariable}` : 'no key'}`;
}
