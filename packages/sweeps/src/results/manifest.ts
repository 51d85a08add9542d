import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, type Json } from '@teamgraph/core';
import { readTextFile } from '@teamgraph/core/files';
import { portablePath, splitKey } from '@teamgraph/episodes';
import { llmKeysWithoutEffect } from '@teamgraph/planners';
import type { SweepPlan } from '../sweep/plan.ts';
import { MANIFEST_FILE, type Manifest } from './folder.ts';
import { writeJson } from './write.ts';

/** These change no episode, or only how many there are. */
const NOT_CHANGES = new Set(['seeds', 'firstSeed', 'table', ...llmKeysWithoutEffect].map((key) => key.toLowerCase()));

/** Other programs keep a `manifest.json` too, and `--out .` must not replace theirs. */
export function refuseForeignManifest(out: string): void {
  const file = join(out, MANIFEST_FILE);
  if (existsSync(file) && !readTextFile(file).includes('"gridTables"')) {
    throw new InputError('bench did not write this file, and would replace it; give --out another folder', { file });
  }
}

export function writeManifest(out: string, plan: SweepPlan, account: string): void {
  const { experiment, episodes, leftOut, table, gridTables } = plan;
  const { name, description, budget } = experiment;
  const changes = Object.entries(experiment.overrides).filter(
    ([key]) => !NOT_CHANGES.has(splitKey(key)[1].toLowerCase()),
  );
  writeJson(join(out, MANIFEST_FILE), {
    name,
    description,
    folder: portablePath(out, experiment.folder),
    overrides: changes.length > 0 ? (Object.fromEntries(changes) as Record<string, Json>) : undefined,
    budget,
    account: account === out ? undefined : portablePath(out, account),
    episodes,
    leftOut,
    table,
    gridTables,
  } satisfies Manifest);
}
