// A model whose server refuses an output mode uses the simpler one in every cell, so that no pattern is asked otherwise.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readDataFile } from '@teamgraph/core/files';
import { type EpisodeRecord, type FlatSettings, modelsOf, replacesKey } from '@teamgraph/episodes';
import { type LlmOptions, llmOptionsSchema, simplerOutputMode } from '@teamgraph/planners';
import { z } from 'zod';
import { writeJson } from '../results/write.ts';
import type { Cell, FinishedRow } from '../sweep/cell.ts';
import { without } from '../sweep/overrides.ts';

const OUTPUT_MODES_FILE = 'output-modes.json';

const modeSchema = llmOptionsSchema.shape.outputMode.unwrap();
type OutputMode = z.infer<typeof modeSchema>;

/** By model and server, the strictest mode that is still asked for. */
export type OutputModes = Readonly<Record<string, OutputMode>>;

const keyOf = ({ model, baseUrl }: LlmOptions): string => `${model} at ${baseUrl}`;
const looseness = (mode: OutputMode | undefined): number => modeSchema.options.indexOf(mode ?? 'schema');

/** The sweep must be planned again with these modes. */
export class OutputModeRefused extends Error {
  readonly modes: OutputModes;

  constructor(modes: OutputModes) {
    const changes = Object.entries(modes).map(([model, mode]) => `${model} now uses output mode "${mode}"`);
    super(`${changes.join(', and ')} in every episode, since the server refuses the stricter one`);
    this.modes = modes;
  }
}

/** Where the mode is what the experiment varies, a refusal is one of its results. */
export function modeRefusalIn({ error }: FinishedRow, { record }: Cell): OutputModeRefused | undefined {
  const isVaried = Object.keys({ ...record.axes, ...record.patternAxes }).some((key) => replacesKey('outputMode', key));
  if (error?.code !== 'OUTPUT_MODE_REFUSED' || isVaried) return undefined;
  const modes = modelsOf(record.plannerSettings).flatMap((model) => {
    const simpler = simplerOutputMode(model.outputMode ?? 'schema');
    return simpler ? [[keyOf(model), simpler] as const] : [];
  });
  return modes.length > 0 ? new OutputModeRefused(Object.fromEntries(modes)) : undefined;
}

/** The settings that put an episode's models within their modes, if they are not. */
export function withinModes(
  planner: EpisodeRecord['plannerSettings'] | undefined,
  settings: FlatSettings,
  modes: OutputModes,
): FlatSettings | undefined {
  const models = modelsOf(planner);
  if (models.every((model) => looseness(modes[keyOf(model)]) <= looseness(model.outputMode))) return undefined;
  const allowed = models.map((model) => Math.max(looseness(modes[keyOf(model)]), looseness(model.outputMode)));
  const outputMode = modeSchema.options[Math.max(...allowed)];
  return { ...without(settings, ['planner.outputMode']), 'planner.outputMode': outputMode };
}

/** The modes that earlier runs into the folder came to, unless the user now gives one. */
export function readOutputModes(out: string, overrides: object): OutputModes {
  if (Object.keys(overrides).some((key) => replacesKey('outputMode', key))) return {};
  const file = join(out, OUTPUT_MODES_FILE);
  return existsSync(file) ? readDataFile(file, z.record(z.string(), modeSchema)).value : {};
}

/** Does the work again each time that a mode is refused, and remembers the modes for later runs into the folder. */
export async function withOutputModes<Value>(
  out: string,
  known: OutputModes,
  onNotice: (notice: string) => void,
  work: (modes: OutputModes) => Promise<Value>,
): Promise<Value> {
  try {
    return await work(known);
  } catch (error) {
    if (!(error instanceof OutputModeRefused)) throw error;
    const modes = { ...known, ...error.modes };
    writeJson(join(out, OUTPUT_MODES_FILE), modes);
    onNotice(error.message);
    return withOutputModes(out, modes, onNotice, work);
  }
}
