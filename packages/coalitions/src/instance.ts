import { InputError, type Path, type Place } from '@teamgraph/core';
import { DirectedGraph } from 'graphology';
import { topologicalSort, willCreateCycle } from 'graphology-dag';
import { z } from 'zod';
import { type JobSite, MAX_JOBS, type Point, type Problem, type Site, SKILLS } from './problem.ts';

const MAX_TIME = 1e6;
const flags = z.array(z.int().min(0).max(1)).min(1).max(SKILLS.length);
const times = z.array(z.number().min(0).max(MAX_TIME));

/** An instance file of MRTA-Benchmark. */
export const instanceSchema = z.strictObject({
  Q: z.array(flags).min(1),
  R: z
    .array(flags)
    .min(3)
    .max(MAX_JOBS + 2),
  T_e: times,
  T_t: z.array(times),
  task_locations: z.array(z.tuple([z.number(), z.number()])),
  precedence_constraints: z.array(z.tuple([z.int(), z.int()])).nullish(),
});

export type Instance = z.infer<typeof instanceSchema>;

type Refuse = (path: Path, cause: string) => never;

function skillsIn(row: readonly number[]): string[] {
  return [...SKILLS].filter((_, skill) => row[skill] === 1);
}

/** A robot's type is its skills, such as `AC`. */
export function typeOf(row: readonly number[]): string {
  return skillsIn(row).join('') || 'none';
}

function checkSizes(instance: Instance, refuse: Refuse): void {
  const { Q, R, T_t } = instance;
  const skillCount = Q[0]?.length;
  for (const key of ['Q', 'R'] as const) {
    for (const [index, { length }] of instance[key].entries()) {
      if (length !== skillCount) refuse([key, index], `has ${length} skills, but Q[0] has ${skillCount}`);
    }
  }
  const checkPlaces = (path: Path, { length }: readonly unknown[]): void => {
    if (length !== R.length) refuse(path, `has ${length} entries, but R has ${R.length} places`);
  };
  for (const key of ['T_e', 'T_t', 'task_locations'] as const) checkPlaces([key], instance[key]);
  for (const [index, row] of T_t.entries()) checkPlaces(['T_t', index], row);
}

function checkSkills({ Q, R, T_e }: Instance, refuse: Refuse): void {
  const held = new Set(Q.flatMap(skillsIn));
  for (const [index, skills] of R.map(skillsIn).entries()) {
    const depot = index === 0 ? 'start' : index === R.length - 1 ? 'end' : undefined;
    if (depot && skills.length > 0) refuse(['R', index], `this place is the ${depot}, which can need no skill`);
    if (depot && T_e[index] !== 0) refuse(['T_e', index], `this place is the ${depot}, whose working time must be 0`);
    if (!depot && skills.length === 0) refuse(['R', index], 'a job must need at least one skill');
    const missing = skills.find((skill) => !held.has(skill));
    if (missing) refuse(['R', index, SKILLS.indexOf(missing)], `needs skill ${missing}, which no robot in Q has`);
  }
}

function precedenceOf({ R, precedence_constraints: pairs }: Instance, refuse: Refuse): DirectedGraph {
  const graph = new DirectedGraph();
  const lastJob = R.length - 2;
  for (let job = 1; job <= lastJob; job++) graph.addNode(job);
  for (const [index, [before, after]] of (pairs ?? []).entries()) {
    const path = ['precedence_constraints', index];
    const stray = [before, after].find((job) => !graph.hasNode(job));
    if (stray !== undefined) refuse(path, `place ${stray} is not a job; the jobs are places 1 to ${lastJob}`);
    if (willCreateCycle(graph, before, after)) refuse(path, `${before} before ${after} closes a cycle`);
    graph.mergeEdge(before, after);
  }
  return graph;
}

/** The instance's problem, and its robots' types. Throws an `InputError` that names the key and the cause. */
export function readInstance(
  instance: Instance,
  placeOf?: (path: Path) => Place,
): { problem: Problem; fleet: string[] } {
  const refuse: Refuse = (path, cause) => {
    const [key, ...indices] = path.map(String);
    throw new InputError(`${key}${indices.map((index) => `[${index}]`).join('')}: ${cause}`, placeOf?.(path));
  };
  checkSizes(instance, refuse);
  checkSkills(instance, refuse);
  const precedence = precedenceOf(instance, refuse);
  const { Q, R, T_e, T_t, task_locations: points } = instance;
  const wholeSteps = (time: number): number => Math.max(1, Math.ceil(time));
  const placeAt = (id: string, index: number): Site => ({ id, index, point: points[index] as Point });
  const jobs = topologicalSort(precedence).map(
    (job): JobSite => ({
      ...placeAt(`job_${job}`, Number(job)),
      skills: skillsIn(R[Number(job)] ?? []),
      workSteps: wholeSteps(T_e[Number(job)] ?? 0),
      after: precedence.mapInNeighbors(job, (before) => `job_${before}`),
    }),
  );
  const tripSteps = T_t.map((row) => row.map(wholeSteps));
  return {
    problem: { start: placeAt('start', 0), end: placeAt('end', R.length - 1), jobs, tripSteps },
    fleet: Q.map(typeOf),
  };
}
