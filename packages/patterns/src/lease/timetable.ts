import type { Draft, Job, JobId, Random, Robot, RobotId } from '@teamgraph/core';
import type { Leg } from '../scheduler/legs.ts';
import type { Booking } from './memory.ts';

export interface Problem {
  readonly step: number;
  /** The robots that can be given work, team by team. */
  readonly teams: readonly (readonly Robot[])[];
  /** What is under way or out of reach, predecessors first, and stays as it is. */
  readonly fixed: readonly (readonly [Job, Booking])[];
  /** The other jobs, predecessors first. */
  readonly jobs: readonly Job[];
  /** Where those stood in the last schedule. */
  readonly earlier: ReadonlyMap<JobId, Booking>;
  readonly expectsMore: boolean;
  /** What it costs to change a team's plans: a planner call, in steps. */
  readonly changeSteps: number;
  readonly byCost: boolean;
  readonly effort: number;
  readonly random: Random;
  newDraft(): Draft;
}

export type Crew = readonly RobotId[];
export type CrewedLeg = readonly [Leg, Crew];

/** Bookings laid one after another, with when each robot would be free again. */
export class Timetable {
  readonly draft: Draft;
  readonly bookings: Booking[] = [];
  readonly laid = new Set<JobId>();
  readonly freeSteps = new Map<RobotId, number>();
  /** A draft starts each trip afresh, so it is corrected by how far each robot is expected to have got. */
  readonly headStarts = new Map<RobotId, number>();
  readonly #step: number;

  constructor({ fixed, step, newDraft }: Problem) {
    this.draft = newDraft();
    this.#step = step;
    for (const [job, booking] of fixed) {
      const [, crew, endStep] = booking;
      const drafted = this.draft.add(job, crew)[0]?.endStep ?? 0;
      const steps = Number.isFinite(endStep) ? Math.max(endStep - step, drafted / 5) : drafted;
      for (const robot of crew) this.headStarts.set(robot, drafted - steps);
      this.#book(job, crew, steps, Number.isFinite(endStep) ? endStep : undefined);
    }
  }

  add(job: Job, crew: Crew): void {
    const drafted = job.after.every((id) => this.laid.has(id)) ? this.draft.add(job, crew)[0]?.endStep : undefined;
    if (drafted !== undefined)
      this.#book(job, crew, drafted - Math.min(...crew.map((id) => this.headStarts.get(id) ?? 0)));
  }

  #book(job: Job, crew: Crew, steps: number, endStep?: number): void {
    const end = Math.max(Math.ceil(steps), ...crew.map((robot) => (this.freeSteps.get(robot) ?? 0) + 1));
    for (const robot of crew) this.freeSteps.set(robot, end);
    this.laid.add(job.id);
    this.bookings.push([job.id, crew, endStep ?? this.#step + end]);
  }
}
