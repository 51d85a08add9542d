import { existsSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { InputError, type ModelCall } from '@teamgraph/core';
import { readTextFile } from '@teamgraph/core/files';
import { openTrace, replayTrace } from '@teamgraph/episodes';
import { Calibration, loadTokenCounter, type Measurements } from '@teamgraph/planners';
import { RESULTS_FILE, readResults } from '../results/folder.ts';
import { rerunRow } from '../results/rerun.ts';
import { writeText } from '../results/write.ts';
import { SweepError, usesModel } from '../sweep/cell.ts';
import { MEASURED_BY, profileText } from './profile-text.ts';

export interface CalibrateOptions {
  /** Traces, folders of traces, or results folders of sweeps with a model. */
  readonly paths: readonly string[];
  /** The file that the profile is written to. */
  readonly out?: string;
  readonly onNotice?: (notice: string) => void;
}

export interface CalibrationReport extends Measurements {
  readonly model: string;
  readonly episodes: number;
  readonly decisions: number;
}

const isFromModel = ({ model, measuredSeconds }: ModelCall): boolean =>
  model !== undefined || measuredSeconds !== undefined;

/** A sweep keeps no traces, but its recorded calls give each again, for nothing. */
async function* tracesOfSweep(
  folder: string,
  onNotice: (notice: string) => void,
): AsyncGenerator<[file: string, name: string]> {
  const ids = Array.from(readResults(folder), (record) =>
    usesModel({ record }) && record.end !== 'error' ? [record.id] : [],
  ).flat();
  if (ids.length === 0) throw new InputError('no model planned any finished episode here', { file: folder });
  const scratch = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  try {
    for (const id of ids) {
      const trace = join(scratch, 'trace.jsonl');
      try {
        await rerunRow(folder, id, { trace, onNotice });
        yield [trace, `row ${id}`];
      } catch (error) {
        if (!(error instanceof SweepError)) throw error;
        onNotice(`left out row ${id}: ${error.message}`);
      }
      rmSync(trace, { force: true });
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function* tracesUnder(
  path: string,
  onNotice: (notice: string) => void,
): AsyncGenerator<[file: string, name: string]> {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) yield [path, path];
  else if (existsSync(join(path, RESULTS_FILE))) yield* tracesOfSweep(path, onNotice);
  else {
    const names = readdirSync(path).filter((name) => /\.jsonl(\.gz)?$/i.test(name));
    if (names.length === 0)
      throw new InputError(`holds no traces (.jsonl or .jsonl.gz) and no ${RESULTS_FILE}`, { file: path });
    for (const name of names.sort()) yield [join(path, name), join(path, name)];
  }
}

/** Measures one model's slips and timing from episodes that it has played, as a profile for the surrogate planner. */
export async function calibrate({ paths, out, onNotice = console.warn }: CalibrateOptions): Promise<CalibrationReport> {
  if (out !== undefined && existsSync(out) && !readTextFile(out).includes(MEASURED_BY)) {
    throw new InputError('calibrate did not write this file, and would replace it; give --out another name', {
      file: out,
    });
  }
  const said = new Set<string>();
  const tellOnce = (notice: string): void => {
    if (!said.has(notice)) onNotice(notice);
    said.add(notice);
  };
  const calibration = new Calibration(await loadTokenCounter());
  const models = new Set<string>();
  let [episodes, decisions] = [0, 0];
  for (const path of paths) {
    for await (const [file, name] of tracesUnder(path, tellOnce)) {
      const { planner, model = planner } = openTrace(file).header;
      const refusal = new InputError(`no model planned this episode, but the planner "${planner}"`, { file });
      if (['rules', 'surrogate'].includes(planner)) throw refusal;
      if (models.add(model).size > 1) {
        throw new InputError(`a profile is of one model, and these traces have ${[...models].join(' and ')}`, { file });
      }
      const before = decisions;
      const { difference } = await replayTrace(file, {
        onNotice: file === name ? tellOnce : () => {},
        onDecision(request, outcome) {
          if (!outcome.calls?.some(isFromModel)) return;
          calibration.add(request, outcome);
          decisions++;
        },
      });
      if (difference)
        tellOnce(`${name} no longer plays as it was recorded; its first ${decisions - before} decisions are used`);
      else if (decisions === before) throw refusal;
      episodes++;
    }
  }
  if (decisions === 0) throw new InputError('there is no decision of a model to measure');
  const report = { model: [...models].join(), episodes, decisions, ...calibration.measurements() };
  if (out !== undefined) writeText(out, profileText(report, extname(out).toLowerCase() === '.json' ? 'json' : 'yaml'));
  return report;
}
