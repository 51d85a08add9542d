import { createRandom, InputError, type Random, validate } from '@teamgraph/core';
import { z } from 'zod';
import type { Instance } from './instance.ts';
import { MAX_JOBS } from './problem.ts';

const MAX_SKILLS = 8;
const MAX_ROBOTS = 1500;
const FIELD_METRES = 100;
const MIN_WORK_STEPS = 50;
const MAX_WORK_STEPS = 100;

export const generatorSchema = z.strictObject({
  jobs: z.int().min(1).max(MAX_JOBS).default(8),
  robots: z.int().min(1).max(MAX_ROBOTS).default(3),
  skills: z.int().min(1).max(MAX_SKILLS).default(3),
  /** The most that one robot has, and that one job needs. */
  skillsPerRobot: z.int().min(1).default(3),
  skillsPerJob: z.int().min(1).default(3),
  /** A quarter of the jobs when left out. */
  dependencies: z.int().min(0).optional(),
  seed: z.int().min(0).default(1),
});

export type CoalitionsGeneratorOptions = z.input<typeof generatorSchema>;

function drawSkills(skills: number, most: number, random: Random): (0 | 1)[] {
  const count = 1 + random.integer(Math.min(most, skills));
  return random.shuffle(Array.from({ length: skills }, (_, index) => (index < count ? 1 : 0)));
}

/** A larger fleet begins with the robots of a smaller one, except that a skill which nobody drew is given to somebody. */
export function drawFleet({ robots, skills, skillsPerRobot, seed }: z.infer<typeof generatorSchema>): Instance['Q'] {
  const random = createRandom(seed, 'coalitions/fleet');
  const fleet = Array.from({ length: robots }, () => drawSkills(skills, skillsPerRobot, random));
  for (let skill = 0; skill < skills; skill++) {
    if (!fleet.some((row) => row[skill] === 1)) fleet[skill % robots]?.splice(skill, 1, 1);
  }
  return fleet;
}

/** Pairs that all follow one drawn order of the jobs, so that they make no cycle. */
function drawDependencies(jobs: number, count: number, random: Random): [number, number][] {
  const order = random.shuffle(Array.from({ length: jobs }, (_, index) => index + 1));
  const pairs = order.flatMap((before, index) =>
    order.slice(index + 1).map((after): [number, number] => [before, after]),
  );
  if (count > pairs.length) {
    throw new InputError(`dependencies: ${jobs} jobs can have at most ${pairs.length}, not ${count}`);
  }
  return random.shuffle(pairs).slice(0, count);
}

/** A seeded instance, in the shape of an MRTA-Benchmark file. Throws an `InputError` for bad options. */
export function generateCoalitions(given: CoalitionsGeneratorOptions = {}): Instance {
  const options = validate(generatorSchema, given);
  const { jobs, skills, skillsPerJob, dependencies = Math.floor(jobs / 4), seed } = options;
  const random = createRandom(seed, 'coalitions/jobs');
  const forJobs = <Value>(draw: () => Value, atDepot: Value): Value[] => [
    atDepot,
    ...Array.from({ length: jobs }, draw),
    atDepot,
  ];
  const coordinate = (): number => random.integer(FIELD_METRES + 1);
  const points = Array.from({ length: jobs + 2 }, (): [number, number] => [coordinate(), coordinate()]);
  return {
    Q: drawFleet(options),
    R: forJobs(() => drawSkills(skills, skillsPerJob, random), Array(skills).fill(0)),
    T_e: forJobs(() => MIN_WORK_STEPS + random.integer(MAX_WORK_STEPS - MIN_WORK_STEPS + 1), 0),
    T_t: points.map(([x, y]) => points.map(([toX, toY]) => Math.sqrt((toX - x) ** 2 + (toY - y) ** 2))),
    task_locations: points,
    precedence_constraints: drawDependencies(jobs, dependencies, random),
  };
}
