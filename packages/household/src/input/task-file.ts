import { dirname, extname, resolve } from 'node:path';
import { BddlError, parseCondition } from '@teamgraph/bddl';
import { InputError, type Path, type Place, requireName, type Task } from '@teamgraph/core';
import { type DataFile, readDataFile } from '@teamgraph/core/files';
import type { z } from 'zod';
import { BUILT_IN, builtInFile } from '../assets.ts';
import { BASIC_VERBS, EXTENDED_VERBS } from '../briefing.ts';
import { checkPredicates, type NodeSource, orderedGoals } from '../goals/goals.ts';
import type { Vocabulary } from '../goals/solve.ts';
import { modelOf } from '../model/crews.ts';
import { House } from '../model/house.ts';
import { STUDY_PACE } from '../model/pace.ts';
import type { RobotModel } from '../model/state.ts';
import { createTask } from '../task.ts';
import type { Scenario } from '../world/state.ts';
import {
  type HouseholdTaskDefinition,
  type PlaceOf,
  type RobotTypeDefinition,
  robotTypeSchema,
  sceneSchema,
  taskSchema,
} from './definitions.ts';
import { type Places, varyLayout } from './vary-layout.ts';

const DEFAULT_MISSION = 'Finish every job in the house in as few steps as you can.';

/** A sweep plays each seed's layout under every pattern, so layouts are kept, up to this many things and nodes in all. */
const MAX_KEPT_ITEMS = 20_000;

const builtInParts = new Map<string, DataFile<unknown>>();

/** Finds the scenes and robot types that a task names, and keeps a list of the files that it read. */
export class Parts {
  readonly files: string[] = [];
  readonly #placeOf: PlaceOf;
  readonly #folder: string;

  constructor(placeOf: PlaceOf, folder: string) {
    this.#placeOf = placeOf;
    this.#folder = folder;
  }

  /** A part is a built-in's name, a file's path, or written in place. */
  read<Value>(kind: 'scene' | 'robot', part: string | Value, schema: z.ZodType<Value>, path: Path): DataFile<Value> {
    if (typeof part !== 'string') return { value: part, placeOf: (inner) => this.#placeOf([...path, ...inner]) };
    const isBuiltIn = extname(part) === '';
    const what = kind === 'robot' ? 'robot type' : kind;
    const file = isBuiltIn
      ? builtInFile(kind, requireName(what, part, BUILT_IN[kind], this.#placeOf(path)))
      : resolve(this.#folder, part);
    this.files.push(file);
    const data = (builtInParts.get(file) as DataFile<Value> | undefined) ?? readDataFile(file, schema);
    if (isBuiltIn) builtInParts.set(file, data);
    return data;
  }

  robotTypes(listed: readonly (string | RobotTypeDefinition)[] = BUILT_IN.robot): RobotModel[] {
    const types = listed.map((part, index) =>
      modelOf(this.read('robot', part, robotTypeSchema, ['robotTypes', index]).value),
    );
    for (const [index, type] of types.entries()) {
      const key = (['name', 'idPrefix'] as const).find((name) =>
        types.slice(0, index).some((other) => other[name].toLowerCase() === type[name].toLowerCase()),
      );
      if (key)
        throw new InputError(`two robot types have the ${key} "${type[key]}"`, this.#placeOf(['robotTypes', index]));
    }
    return types;
  }
}

/** Runs a BDDL reader, and turns its error into an `InputError`. */
export function readBddl<Value>(read: () => Value, placeOf: (at: Place) => Place, prefix = ''): Value {
  try {
    return read();
  } catch (error) {
    if (error instanceof BddlError) throw new InputError(`${prefix}${error.reason}`, placeOf(error));
    throw error;
  }
}

/** A task from a definition that fits the schema. Paths in it are relative to its file, if it has one. */
export function taskFromDefinition(
  name: string,
  definition: HouseholdTaskDefinition,
  placeOf: PlaceOf = () => ({}),
  file?: string,
): Task {
  const parts = new Parts(placeOf, file === undefined ? '.' : dirname(file));
  const scene = parts.read('scene', definition.scene, sceneSchema, ['scene']);
  const types = parts.robotTypes(definition.robotTypes);
  const written: Places = { starts: scene.value.starts, objects: definition.objects ?? {} };
  const houseOf = ({ starts, objects }: Places): House =>
    new House({
      scene: { ...scene.value, starts },
      placeInScene: scene.placeOf,
      objects,
      placeInObjects: (path) => placeOf(['objects', ...path]),
    });
  const vocabularyOf = ({ idsByType, byId }: House): Vocabulary => ({ objectsByType: idsByType, entities: byId });
  const house = houseOf(written);
  const vocabulary = vocabularyOf(house);
  const sources = definition.nodes.map(({ id, goal, after = [], ...timing }, index): NodeSource => {
    const place = (key: string): Place => placeOf(['nodes', index, key]);
    const placeInGoal = ({ line = 1, column = 1 }: Place): Place => {
      const start = place('goal');
      return line === 1 && start.column ? { ...start, column: start.column + column - 1 } : start;
    };
    const condition = readBddl(() => parseCondition(goal, vocabulary), placeInGoal, `the goal of ${id}: `);
    checkPredicates(condition, placeInGoal);
    return { id, condition, after: [after].flat(), place, ...timing };
  });
  const goals = orderedGoals(house, vocabulary, sources);
  const isBasic =
    goals.jobs.every(({ verb }) => BASIC_VERBS.includes(verb)) && house.states.every(({ isClosed }) => !isClosed);
  const scenario = { house, goals, types, verbs: isBasic ? BASIC_VERBS : EXTENDED_VERBS, pace: STUDY_PACE };
  const layouts = new Map<number, Scenario>();
  const variedFor = (seed: number): Scenario => {
    const known = layouts.get(seed);
    if (known) return known;
    const varied = houseOf(varyLayout(scenario, written, seed));
    const layout = { ...scenario, house: varied, goals: orderedGoals(varied, vocabularyOf(varied), sources) };
    if (layouts.size * (house.entities.length + sources.length) < MAX_KEPT_ITEMS) layouts.set(seed, layout);
    return layout;
  };
  const task = createTask({
    name,
    mission: definition.mission ?? DEFAULT_MISSION,
    scenario,
    scenarioFor: (seed, isVaried) => (isVaried ? variedFor(seed) : scenario),
    placeOfObject: (id) => placeOf(['objects', id]),
    place: { file },
    files: file === undefined ? parts.files : [file, ...parts.files],
    defaultRobots: definition.defaultRobots,
    maxSteps: definition.maxSteps,
  });
  if (task.defaultRobots % types.length !== 0) {
    const cause = `defaultRobots must be a multiple of ${types.length}, as a team has one robot of each type`;
    throw new InputError(cause, placeOf(['defaultRobots']));
  }
  return task;
}

export function taskFromFile(file: string, name?: string): Task {
  const { value, placeOf } = readDataFile(file, taskSchema);
  return taskFromDefinition(name ?? value.name ?? file, value, placeOf, file);
}
