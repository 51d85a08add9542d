import {
  type Crew,
  type Draft,
  type Job,
  type JobId,
  membersOf,
  type RobotId,
  type RobotReport,
  type ScheduledAction,
  wait,
} from '@teamgraph/core';
import { goTo, work } from './briefing.ts';
import { type JobSite, type Problem, type Site, stepsBetween } from './problem.ts';
import type { Shift, Whereabouts } from './state.ts';

/** What never changes in an episode. */
export interface Mission {
  readonly problem: Problem;
  readonly places: ReadonlyMap<string, Site>;
  readonly jobs: ReadonlyMap<JobId, JobSite>;
  readonly types: ReadonlyMap<RobotId, string>;
  readonly patienceSteps: number;
}

/** What one team knows at one step. */
export interface Outlook {
  readonly step: number;
  /** Its own robots. */
  readonly robots: ReadonlyMap<RobotId, Whereabouts>;
  readonly shifts: ReadonlyMap<JobId, Shift>;
}

/** A crew starts together, when its last robot has come and the job's predecessors have ended. */
export class CoalitionDraft implements Draft {
  readonly waitsForPredecessors = true;
  readonly #mission: Mission;
  readonly #outlook: Outlook;
  readonly #reports: readonly RobotReport[];
  readonly #projected = new Map<RobotId, Whereabouts>();
  readonly #endSteps = new Map<JobId, number>();

  constructor(mission: Mission, outlook: Outlook, reports: readonly RobotReport[] = []) {
    this.#mission = mission;
    this.#outlook = outlook;
    this.#reports = reports;
  }

  /** A partner who is not known yet is a guess, which makes a job with a whole crew the cheaper one. */
  cost(job: Job, crew: Crew): number {
    const guessSteps = crew.includes(null) ? this.#mission.patienceSteps : 0;
    return this.#endStep(job, crew) - this.#outlook.step + guessSteps;
  }

  add(job: Job, crew: Crew): readonly ScheduledAction[] {
    const endStep = this.#endStep(job, crew);
    if (endStep === Infinity) return [];
    const place = this.#mission.jobs.get(job.id) as JobSite;
    const { step, robots } = this.#outlook;
    const startStep = endStep - place.workSteps;
    const working = {
      action: work(job.id),
      startStep: Math.max(0, startStep - step),
      endStep: endStep - step,
    };
    const actions = membersOf(crew).flatMap((robot) => {
      const own = robots.has(robot)
        ? [...this.#trip(robot, place), ...this.#hold(robot, place, startStep), { robot, ...working }]
        : [];
      this.#projected.set(robot, { place, freeStep: endStep });
      return own;
    });
    this.#endSteps.set(job.id, endStep);
    return actions;
  }

  closing(robot: RobotId): readonly ScheduledAction[] {
    return this.#trip(robot, this.#mission.problem.end);
  }

  /** A robot that comes very early first waits a while, or its `work` would give up before the job starts. */
  #hold(robot: RobotId, job: Site, jobStartStep: number): ScheduledAction[] {
    const { patienceSteps, problem } = this.#mission;
    const { step } = this.#outlook;
    const { place, freeStep } = this.#whereaboutsOf(robot);
    const arrivalStep = Math.max(step, freeStep) + stepsBetween(problem, place, job);
    const steps = Math.ceil(patienceSteps / 2);
    return Array.from({ length: Math.max(0, Math.floor((jobStartStep - arrivalStep) / steps) - 1) }, (_, index) => {
      const startStep = arrivalStep - step + index * steps;
      return { robot, action: wait(steps), startStep, endStep: startStep + steps };
    });
  }

  #trip(robot: RobotId, to: Site): ScheduledAction[] {
    const { place, freeStep } = this.#whereaboutsOf(robot);
    if (place === to) return [];
    const startStep = Math.max(0, freeStep - this.#outlook.step);
    return [
      { robot, action: goTo(to.id), startStep, endStep: startStep + stepsBetween(this.#mission.problem, place, to) },
    ];
  }

  /** Another team's robot is where its agent last said, or else at the start. */
  #whereaboutsOf(robot: RobotId): Whereabouts {
    const known = this.#projected.get(robot) ?? this.#outlook.robots.get(robot);
    if (known) return known;
    const { places, problem } = this.#mission;
    const reported = this.#reports.findLast(({ id }) => id === robot);
    return { place: places.get(reported?.place ?? '') ?? problem.start, freeStep: 0 };
  }

  #endStep({ id, after }: Job, crew: Crew): number {
    const { problem, jobs, types } = this.#mission;
    const { step, shifts } = this.#outlook;
    const job = jobs.get(id);
    if (job?.skills.length !== crew.length) return Infinity;
    const shift = shifts.get(id);
    let startStep = step;
    for (const [role, robot] of crew.entries()) {
      if (robot === null) continue;
      if (!types.get(robot)?.includes(job.skills[role] as string) || shift?.crew.includes(robot) === false)
        return Infinity;
      const { place, freeStep } = this.#whereaboutsOf(robot);
      startStep = Math.max(startStep, Math.max(step, freeStep) + stepsBetween(problem, place, job));
    }
    for (const earlier of after)
      startStep = Math.max(startStep, this.#endSteps.get(earlier) ?? shifts.get(earlier)?.endStep ?? 0);
    return shift ? shift.endStep : startStep + job.workSteps;
  }
}
