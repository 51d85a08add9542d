import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import {
  defineEnvironment,
  type Environment,
  findName,
  InputError,
  parametersInName,
  requireName,
  type Task,
  validate,
} from '@teamgraph/core';
import { readDataFile, readTextFile } from '@teamgraph/core/files';
import { briefingFor } from './briefing.ts';
import { type CoalitionsGeneratorOptions, drawFleet, generateCoalitions, generatorSchema } from './generate.ts';
import { type Instance, instanceSchema, readInstance, typeOf } from './instance.ts';
import { type Problem, SKILLS } from './problem.ts';
import { createWorld } from './world.ts';

const GENERATED_PREFIX = 'coalitions:';
const TEAM_SIZE = 3;
/** No other world's files have any of these keys. */
const INSTANCE_KEY = /\b(?:T_e|T_t|task_locations)["']?\s*:/i;

const BUILT_IN: Readonly<Record<string, CoalitionsGeneratorOptions>> = {
  'coalitions/medium': { jobs: 24, robots: 9 },
  'coalitions/small': { jobs: 8, robots: 3, seed: 5 },
  'coalitions/large': { jobs: 40, robots: 15 },
};

interface Fleets {
  readonly usual: readonly string[];
  /** Every type that a fleet may hold. */
  readonly types: readonly string[];
  ofSize(robots: number): readonly string[];
}

function taskOf(name: string, problem: Problem, fleets: Fleets): Task {
  const briefing = briefingFor(problem, fleets.types);
  const { jobs } = problem;
  return {
    name,
    briefing,
    defaultRobots: fleets.usual.length,
    // Enough for one job at a time, each after a vain wait.
    maxSteps: 2 * (jobs.length + 1) * briefing.idleSteps,
    info: { jobs: jobs.length, dependencies: jobs.flatMap(({ after }) => after).length, fleet: fleets.usual.join(' ') },
    teams(robots) {
      const fleet = fleets.ofSize(robots);
      return Array.from({ length: Math.ceil(robots / TEAM_SIZE) }, (_, team) =>
        fleet.slice(team * TEAM_SIZE, (team + 1) * TEAM_SIZE),
      );
    },
    create: (context) => createWorld(problem, context),
  };
}

function fixedTask(name: string, { problem, fleet }: ReturnType<typeof readInstance>): Task {
  const ofSize = (robots: number): string[] => {
    if (robots === fleet.length) return fleet;
    throw new InputError(`Q in ${name} has ${fleet.length} robots, so robots cannot be ${robots}`);
  };
  return taskOf(name, problem, { usual: fleet, types: fleet, ofSize });
}

function generatedTask(name: string, given: unknown): Task {
  const options = validate(generatorSchema, given);
  const { problem, fleet } = readInstance(generateCoalitions(options));
  const types: string[] = [];
  for (const skill of SKILLS.slice(0, options.skills)) types.push(skill, ...types.map((type) => type + skill));
  return taskOf(name, problem, {
    usual: fleet,
    types,
    ofSize: (robots) => drawFleet({ ...options, robots }).map(typeOf),
  });
}

function isGeneratedName(task: string): boolean {
  return task.toLowerCase().startsWith(GENERATED_PREFIX);
}

function load(task: string): Task {
  if (isGeneratedName(task)) return generatedTask(task, parametersInName(task, `${GENERATED_PREFIX}jobs=24,robots=9`));
  const names = Object.keys(BUILT_IN);
  if (findName(task, names) || (extname(task) === '' && !existsSync(task))) {
    const name = requireName('task', task, names);
    return generatedTask(name, BUILT_IN[name]);
  }
  const { value, placeOf } = readDataFile(task, instanceSchema);
  return { ...fixedTask(task, readInstance(value, placeOf)), files: [task] };
}

export const coalitions: Environment = defineEnvironment({
  name: 'coalitions',
  description: 'Robots with different skills form crews for jobs, as in MRTA-Benchmark',
  version: 1,
  tasks: Object.keys(BUILT_IN),
  isTaskName: isGeneratedName,
  isTaskFile: (file) => INSTANCE_KEY.test(readTextFile(file)),
  checkTasks: ['coalitions/small'],
  load,
});

/** A task from an instance in the shape of an MRTA-Benchmark file. Throws an `InputError` for a bad one. */
export function defineCoalitionsTask(instance: Instance, name = 'coalitions task'): Task {
  return fixedTask(name, readInstance(validate(instanceSchema, instance)));
}
