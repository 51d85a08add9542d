import {
  type Change,
  InputError,
  type Job,
  type JobId,
  type RobotId,
  type World,
  type WorldContext,
} from '@teamgraph/core';
import { Beliefs } from './beliefs.ts';
import { lowerBoundSteps } from './bound.ts';
import type { Mission } from './draft.ts';
import { Field, type Unit } from './field.ts';
import { jobAt, observe } from './observe.ts';
import { type Problem, patienceSteps, placesOf, withShuffledSites } from './problem.ts';
import { sceneOf } from './scene.ts';
import { pointAt } from './state.ts';

function missionOf(problem: Problem, { robots }: WorldContext): Mission {
  for (const { id, skills } of problem.jobs) {
    const missing = skills.find((skill) => !robots.some(({ type }) => type.includes(skill)));
    if (missing) throw new InputError(`${id} needs skill ${missing}, which none of these robots has`);
  }
  return {
    problem,
    places: new Map(placesOf(problem).map((place) => [place.id, place])),
    jobs: new Map(problem.jobs.map((job) => [job.id, job])),
    types: new Map(robots.map(({ id, type }) => [id, type])),
    patienceSteps: patienceSteps(problem),
  };
}

export function createWorld(given: Problem, context: WorldContext): World {
  const problem = context.varyLayout ? withShuffledSites(given, context.random('layout')) : given;
  const mission = missionOf(problem, context);
  const fleet = context.robots.map(({ type }) => type);
  const jobs = problem.jobs.map((job) => jobAt(job, [...new Set(fleet)]));
  const field = new Field(mission, context.robots, knowsAllStarted);
  const beliefs = context.teams.map(() => new Beliefs());
  const isLocal = context.knowledge !== 'given';
  const unitOf = (robot: RobotId): Unit => field.units.get(robot) as Unit;
  const beliefsOf = (team: number): Beliefs => beliefs[team] as Beliefs;
  const jobsLeft = (done: ReadonlyMap<JobId, number>): Job[] => jobs.filter(({ id }) => !done.has(id));

  /** A robot knows what its team does, as long as it is in contact. */
  function knowsAllStarted({ id, team }: Unit): boolean {
    if (!isLocal) return field.shifts.size + field.doneSteps.size === jobs.length;
    const believed = beliefsOf(team);
    return !believed.absent.has(id) && believed.startedCount(field.step) === jobs.length;
  }

  function lookAround(): void {
    for (const unit of field.units.values()) if (!unit.isBroken) look(unit);
  }

  /** A robot sees how the job stands at whose place it is, or has just come to. */
  function look({ id: robot, team, whereabouts: { place, trip, freeStep } }: Unit): void {
    if (trip && freeStep > field.step) return;
    const believed = beliefsOf(team);
    const shift = field.shifts.get(place.id);
    const doneStep = field.doneSteps.get(place.id);
    believed.see(robot, () => {
      if (shift) believed.shifts.set(place.id, shift);
      else believed.shifts.delete(place.id);
      if (doneStep !== undefined) believed.noteDone(place.id, doneStep);
    });
  }

  /** Wakes the idle agents that know of a job's end, if it frees another job. A team that saw it start knows its end. */
  function announce(job: JobId): Change[] {
    const teams = [...beliefs.keys()].filter(
      (team) => !isLocal || beliefsOf(team).shifts.get(job)?.endStep === field.step,
    );
    for (const team of teams) beliefsOf(team).noteDone(job, field.step);
    const freesAnother = problem.jobs.some(({ after }) => after.includes(job));
    return freesAnother && teams.length > 0 ? [{ kind: 'job', text: `${job} is done`, teams }] : [];
  }

  return {
    start(robot, action) {
      unitOf(robot).order = { action };
    },
    abort(robot) {
      unitOf(robot).order = undefined;
    },
    step(maxSteps) {
      field.begin();
      lookAround();
      const report = field.advance(maxSteps);
      const changes = report.jobsDone.flatMap(({ job }) => announce(job));
      lookAround();
      return { ...report, changes };
    },
    progress: () => ({ completionRate: field.doneSteps.size / jobs.length, finished: field.isFinished }),
    observe(team) {
      const { step } = field;
      const believed = beliefsOf(team);
      const own = context.teams[team] ?? [];
      const robots = new Map(own.map(({ id }) => [id, believed.absent.get(id)?.last ?? unitOf(id).whereabouts]));
      const shifts = new Map([...believed.shifts].filter(([, { endStep }]) => endStep > step));
      return observe(
        mission,
        { step, robots, shifts },
        jobsLeft(believed.doneSteps),
        isLocal ? believed.facts : undefined,
      );
    },
    learn: (team, facts) => beliefsOf(team).learn(facts, (id) => mission.jobs.has(id)),
    setContact(robot, isInContact) {
      const { team, whereabouts } = unitOf(robot);
      beliefsOf(team).setContact(robot, isInContact, whereabouts);
    },
    positionOf: (robot) => pointAt(unitOf(robot).whereabouts, field.step),
    breakDown(robot) {
      const broken = unitOf(robot);
      field.breakDown(broken);
      look(broken);
      lookAround();
    },
    boundSteps: () => lowerBoundSteps(problem, fleet),
    unfinishedJobs: () =>
      jobsLeft(field.doneSteps).map((job) => ({
        ...job,
        after: job.after.filter((id) => !field.doneSteps.has(id)),
        heldBy: field.shifts.get(job.id)?.crew,
      })),
    scene: (layer) => (layer === 'truth' ? sceneOf(problem, field) : []),
  };
}
