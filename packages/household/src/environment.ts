import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import {
  defineEnvironment,
  type Environment,
  findName,
  InputError,
  requireName,
  type Task,
  validate,
} from '@teamgraph/core';
import { BUILT_IN, builtInFile } from './assets.ts';
import { activityOptionsSchema, type HouseholdOptions, taskFromActivity } from './input/activity.ts';
import { type HouseholdTaskDefinition, taskSchema } from './input/definitions.ts';
import { generateTask, isGeneratedName, optionsInName } from './input/generate.ts';
import { taskFromDefinition, taskFromFile } from './input/task-file.ts';

const isActivityFile = (file: string): boolean => extname(file).toLowerCase() === '.bddl';

function load(task: string, options: HouseholdOptions = {}): Task {
  if (isGeneratedName(task)) return taskFromDefinition(task, generateTask(optionsInName(task)));
  if (isActivityFile(task)) return taskFromActivity(task, options);
  if (!findName(task, BUILT_IN.task) && (extname(task) !== '' || existsSync(task))) return taskFromFile(task);
  const name = requireName('task', task, BUILT_IN.task);
  return taskFromFile(builtInFile('task', name), name);
}

export const household: Environment<HouseholdOptions> = defineEnvironment<HouseholdOptions>({
  name: 'household',
  description: 'Arms, carriers and drones move objects through a house',
  version: 2,
  tasks: BUILT_IN.task,
  isTaskName: isGeneratedName,
  isTaskFile: isActivityFile,
  // One route and five, light cargo and heavy, and both houses.
  checkTasks: ['merom/lh', 'merom/hl', 'beechwood/hh'],
  options: activityOptionsSchema,
  load,
});

/** A household task, in the shape of its YAML file, ready to run. Throws an `InputError` for a bad one. */
export function defineHouseholdTask(definition: HouseholdTaskDefinition): Task {
  const valid = validate(taskSchema, definition);
  return taskFromDefinition(valid.name ?? 'household task', valid);
}

/** The household with tasks of your own, as an environment that `--env` and experiment files can load. */
export function defineHousehold(own: {
  readonly name: string;
  readonly tasks: readonly Task[];
}): Environment<HouseholdOptions> {
  const names = own.tasks.map(({ name }) => name);
  const repeated = names.find((name, index) => findName(name, names.slice(0, index)));
  if (repeated !== undefined) throw new InputError(`two tasks have the name "${repeated}"`);
  return {
    ...household,
    name: own.name,
    tasks: [...names, ...BUILT_IN.task],
    load: (task, options) => own.tasks[names.indexOf(findName(task, names) ?? '')] ?? load(task, options),
  };
}
