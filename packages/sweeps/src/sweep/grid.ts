import { resolve } from 'node:path';
import { findName, InputError, isInputError, type Path, schemaKeys, simulate } from '@teamgraph/core';
import {
  defaultPatternFor,
  type EpisodeChoice,
  type Identity,
  identityOf,
  inferEnvironment,
  isBuiltInEnvironment,
  type LoadedEpisode,
  loadEpisode,
  plannerKinds,
  recordOf,
  replacesKey,
  resolveEnvironment,
  resolvePattern,
  resolvePlanner,
  resolveTaskReference,
  settingKeys,
  settingSchemas,
  unknownSetting,
} from '@teamgraph/episodes';
import { rulePlanner } from '@teamgraph/planners';
import { withinModes } from '../model/output-modes.ts';
import { expandAxes } from './axes.ts';
import type { CellRecord } from './cell.ts';
import { experimentKeys, type Grid } from './experiment-file.ts';
import { expandTasks } from './task-files.ts';

export interface Draft {
  readonly identity: Identity;
  readonly record: CellRecord;
  /** Whether the pattern's name in `record` is a label that the user gave. */
  readonly isLabelled: boolean;
}

/** A file of a folder or glob that cannot be played. */
export interface LeftOut {
  readonly task: string;
  readonly reason: string;
}

/** Turns one grid into its cells, and checks each as far as can be done without running it. */
export class GridExpansion {
  readonly drafts: Draft[] = [];
  readonly leftOut: LeftOut[] = [];
  readonly notes = new Set<string>();
  /** The names of the metrics that its plug-ins add. */
  readonly metricNames = new Set<string>();
  /** Of those, the user's own. */
  readonly ownMetricNames = new Set<string>();
  readonly #grid: Grid;
  readonly #folder: string;
  readonly #needsKey: boolean;
  readonly #knownKeys = new Set<string>();
  readonly #triedWorlds = new Set<string>();

  constructor(grid: Grid, folder: string, needsKey: boolean) {
    this.#needsKey = needsKey;
    this.#grid = grid;
    this.#folder = folder;
  }

  async expand(): Promise<void> {
    const { env: environments = [undefined], tasks = [undefined] } = this.#grid.data;
    for (const env of environments) {
      for (const [index, task] of tasks.entries()) {
        const path = ['tasks', index];
        const files = task && (await this.#at(path, () => expandTasks(task, this.#folder)));
        if (files) await this.#addFiles(env, files, path);
        else this.drafts.push(...(await this.#draftsOf(env, task, path)));
      }
    }
    this.#refuseUnknownKeys();
  }

  /** Gives an error that has no place of its own this one, or that of the setting that it names. */
  async #at<Value>(
    path: Path | undefined,
    work: () => Value | Promise<Value>,
    owners: readonly [Path, object][] = [],
  ): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      if (!isInputError(error) || error.place.line !== undefined) throw error;
      const [, leading, unknown] = error.message.match(/^(\w+)[:.[]|^unknown (?:\w+ in )?(\w+)/) ?? [];
      const key = leading ?? unknown ?? '';
      const [found = path] = owners.flatMap(([at, settings]) =>
        Object.keys(settings)
          .filter((written) => replacesKey(key, written))
          .map((written) => [...at, written]),
      );
      throw found ? new InputError(error.message, this.#grid.placeOf(found)) : error;
    }
  }

  async #addFiles(env: string | undefined, files: readonly string[], path: Path): Promise<void> {
    const errors: InputError[] = [];
    for (const task of files) {
      try {
        this.drafts.push(...(await this.#draftsOf(env, task, path)));
      } catch (error) {
        if (!isInputError(error)) throw error;
        errors.push(error);
        this.leftOut.push({ task, reason: reasonOf(error, task, this.#folder) });
      }
    }
    if (errors.length < files.length) return;
    // A fault of the experiment itself says more than that of a stray file, such as a README.
    throw (
      errors.find(({ message }, index) => !message.includes(resolve(this.#folder, files[index] ?? ''))) ?? errors[0]
    );
  }

  async #draftsOf(envChoice: string | undefined, task: string | undefined, taskPath: Path): Promise<Draft[]> {
    const folder = this.#folder;
    const { data, name: grid } = this.#grid;
    const env = envChoice ?? (await this.#at(taskPath, () => inferEnvironment(task, folder)));
    const environment = await this.#at(['env'], () => resolveEnvironment(env, folder));
    await this.#at(taskPath, () => resolveTaskReference(environment, task, folder));
    const added = this.#grid.addedPatterns.map((pattern) => ({ pattern, label: undefined }));
    const entries = [...(data.patterns ?? [{ pattern: defaultPatternFor(environment) }]), ...added];
    const drafts: Draft[] = [];
    for (const [robotsIndex, robots] of (data.robots ?? [undefined]).entries()) {
      for (const { planner, variant, settings: shared, path } of this.#plannerChoices()) {
        const plannerKind = await this.#at([...path, 'planner'], () => resolvePlanner(planner, folder));
        for (const [index, { pattern, label, ...own }] of entries.entries()) {
          const plugin = await this.#at(['patterns', index], () => resolvePattern(pattern, folder));
          const schemas = settingSchemas(environment, plugin, plannerKind);
          const keys = settingKeys(schemas);
          for (const key of keys) this.#knownKeys.add(key);
          this.#refuseOthers(own, ['patterns', index], [...keys, 'pattern', 'label']);
          const owners: [Path, object][] = [
            [['patterns', index], own],
            [path, variant ?? {}],
            [[], data],
          ];
          for (const { settings, axes, patternAxes } of await this.#at(
            [],
            () => expandAxes(shared, own, schemas, !label),
            owners,
          )) {
            const choice = { env, task, pattern, planner, robots, metrics: data.metrics, settings, folder };
            const loaded = await this.#at(undefined, () => this.#load(choice), owners);
            const record = await this.#at(
              robots ? ['robots', robotsIndex] : taskPath,
              () => this.#check(loaded),
              owners,
            );
            drafts.push({
              identity: identityOf(record),
              isLabelled: label !== undefined,
              record: {
                ...record,
                pattern: label ?? record.pattern,
                grid,
                axes: variant ? { variant: variant.label, ...axes } : axes,
                patternAxes,
              },
            });
          }
        }
      }
    }
    return drafts;
  }

  /** Each planner under each variant, with the settings that then hold for every pattern. */
  *#plannerChoices(): Generator<{
    planner: string;
    variant?: { label: string };
    settings: Record<string, unknown>;
    path: Path;
  }> {
    const { data } = this.#grid;
    const settings = Object.fromEntries(Object.entries(data).filter(([key]) => !experimentKeys.includes(key)));
    for (const [index, variant] of (data.variants ?? [undefined]).entries()) {
      const { label: _, planner: own, ...changed } = variant ?? {};
      const kept = Object.entries(settings).filter(
        ([key]) => !Object.keys(changed).some((over) => replacesKey(over, key)),
      );
      for (const planner of own ? [own] : (data.planner ?? ['rules'])) {
        const path = variant ? ['variants', index] : [];
        yield { planner, variant, settings: { ...Object.fromEntries(kept), ...changed }, path };
      }
    }
  }

  async #load(choice: EpisodeChoice): Promise<LoadedEpisode> {
    const hooks = { needsKey: this.#needsKey };
    const loaded = await loadEpisode(choice, hooks);
    const settings = withinModes(loaded.episode.planner.settings, choice.settings ?? {}, this.#grid.outputModes ?? {});
    return settings ? loadEpisode({ ...choice, settings }, hooks) : loaded;
  }

  async #check(loaded: LoadedEpisode): Promise<ReturnType<typeof recordOf>> {
    const record = recordOf(loaded);
    const { episode, source, notes } = loaded;
    for (const note of notes) this.notes.add(`${record.task}: ${note}`);
    for (const { name } of [...(episode.environment.metrics ?? []), ...(episode.metrics ?? [])])
      this.metricNames.add(name);
    const isBuiltIn = isBuiltInEnvironment(episode.environment);
    for (const { name } of [...(isBuiltIn ? [] : (episode.environment.metrics ?? [])), ...(episode.metrics ?? [])])
      this.ownMetricNames.add(name);
    const world = JSON.stringify([source.task, record.robots, record.settings.teams, record.envOptions]);
    // Only making a world shows whether these robots can do the task. A user's own might hang, so it waits for a worker.
    if (isBuiltIn && !this.#triedWorlds.has(world)) {
      this.#triedWorlds.add(world);
      const pattern = { kind: 'pattern', name: 'idle', teams: episode.pattern.teams, turn: () => [] } as const;
      await simulate({
        ...episode,
        pattern,
        planner: { ...rulePlanner(), cannotRead: false },
        patternOptions: {},
        metrics: [],
        settings: { ...episode.settings, maxSteps: 1 },
      });
    }
    return record;
  }

  #refuseOthers(written: object, path: Path, known: readonly string[]): void {
    const unused = this.#grid.isForced('planner') ? plannerKinds.flatMap(({ options }) => schemaKeys(options)) : [];
    const isUnused = (name: string): boolean =>
      unused.some((option) => replacesKey(option, name)) && !this.#grid.isForced(name);
    const key = Object.keys(written).find((name) => !findName(name, known) && !isUnused(name));
    if (key !== undefined) throw new InputError(unknownSetting(key, known), this.#grid.placeOf([...path, key]));
  }

  #refuseUnknownKeys(): void {
    const { data } = this.#grid;
    this.#refuseOthers(data, [], [...experimentKeys, ...this.#knownKeys]);
    data.variants?.forEach((variant, index) => {
      this.#refuseOthers(variant, ['variants', index], ['label', 'planner', ...this.#knownKeys]);
    });
  }
}

/** The error's message without the places that say nothing new. */
function reasonOf({ message, place }: InputError, task: string, folder: string): string {
  const file = resolve(folder, task);
  const [, afterFile] = message.split(file);
  if (afterFile !== undefined) return afterFile.replace(/^:(\d+)(?::\d+)?: /, 'line $1: ').replace(/^: /, '');
  return message.slice(new InputError('', place).message.length);
}
