import type { Action, ActionError, JobId, Robot, RobotId, StepReport } from '@teamgraph/core';
import type { Mission } from './draft.ts';
import { type JobSite, type Site, stepsBetween } from './problem.ts';
import type { Shift, Whereabouts } from './state.ts';

/** An action, from when it is given until it is reported. */
interface Order {
  readonly action: Action;
  /** Unknown until the robot is free to begin it. */
  outcome?: { readonly step: number; readonly error?: ActionError };
}

export interface Unit extends Robot {
  whereabouts: Whereabouts;
  order?: Order;
  isBroken?: boolean;
}

/** The true state: where robots are, and which jobs have started and ended. */
export class Field {
  readonly units: ReadonlyMap<RobotId, Unit>;
  readonly shifts = new Map<JobId, Shift>();
  readonly doneSteps = new Map<JobId, number>();
  readonly #mission: Mission;
  readonly #knowsAllStarted: (unit: Unit) => boolean;
  step = 0;

  constructor(mission: Mission, robots: readonly Robot[], knowsAllStarted: (unit: Unit) => boolean) {
    const whereabouts = { place: mission.problem.start, freeStep: 0 };
    this.#mission = mission;
    this.#knowsAllStarted = knowsAllStarted;
    this.units = new Map(robots.map((robot) => [robot.id, { ...robot, whereabouts }]));
  }

  get isFinished(): boolean {
    const { jobs, end } = this.#mission.problem;
    const isHome = ({ isBroken, whereabouts }: Unit): boolean =>
      isBroken || (whereabouts.place === end && whereabouts.freeStep <= this.step);
    return this.doneSteps.size === jobs.length && this.#all.every(isHome);
  }

  /** It stops where it is bound for, and a job that it was part of must be started again. */
  breakDown(unit: Unit): void {
    const { place } = unit.whereabouts;
    const crew = this.shifts.get(place.id)?.crew ?? [];
    unit.isBroken = true;
    if (!crew.includes(unit.id)) return;
    this.shifts.delete(place.id);
    for (const mate of this.#all.filter(({ id }) => crew.includes(id))) {
      mate.whereabouts = { place, freeStep: this.step };
      if (mate.order) mate.order.outcome = undefined;
    }
  }

  /** Begins the actions and the jobs that can begin now. */
  begin(): void {
    const waiting = new Map<JobSite, Unit[]>();
    for (const unit of this.#working) {
      const { order } = unit;
      if (!order) continue;
      order.outcome ??= this.#outcomeOf(unit, order.action);
      if (order.outcome?.error?.code !== 'NO_CREW') continue;
      const job = unit.whereabouts.place as JobSite;
      waiting.set(job, [...(waiting.get(job) ?? []), unit]);
    }
    for (const [job, crew] of waiting) this.#startIfReady(job, crew);
  }

  /** Sends the recalled robots on their way, and then moves on to the next step at which something ends. */
  advance(maxSteps: number): Required<Pick<StepReport, 'steps' | 'ended' | 'jobsDone'>> {
    const { end } = this.#mission.problem;
    for (const unit of this.#working) {
      const { freeStep, place } = unit.whereabouts;
      if (freeStep <= this.step && place !== end && this.#isRecalled(unit)) this.#setOut(unit, end);
    }
    let next = this.step + maxSteps;
    for (const { whereabouts, order } of this.units.values()) {
      if (whereabouts.freeStep > this.step) next = Math.min(next, whereabouts.freeStep);
      next = Math.min(next, order?.outcome?.step ?? next);
    }
    const steps = next - this.step;
    this.step = next;
    const jobsDone = [...this.shifts].flatMap(([job, { crew, endStep }]) =>
      endStep === next ? { job, by: crew[0] ?? null } : [],
    );
    for (const { job } of jobsDone) {
      this.shifts.delete(job);
      this.doneSteps.set(job, next);
    }
    const due = this.#all.filter(({ order }) => order?.outcome?.step === next);
    const ended = due.map(({ id, order }) => ({ robot: id, error: order?.outcome?.error }));
    for (const unit of due) unit.order = undefined;
    return { steps, ended, jobsDone };
  }

  get #all(): Unit[] {
    return [...this.units.values()];
  }

  get #working(): Unit[] {
    return this.#all.filter(({ isBroken }) => !isBroken);
  }

  /**
   * A recalled robot heads for the end and takes no more orders. The last job's end recalls all, known or not:
   * no decision is left by then, and only the way home is still counted.
   */
  #isRecalled(unit: Unit): boolean {
    return this.doneSteps.size === this.#mission.jobs.size || this.#knowsAllStarted(unit);
  }

  #startIfReady(job: JobSite, crew: readonly Unit[]): void {
    const hasSkills = job.skills.every((skill) => crew.some(({ type }) => type.includes(skill)));
    if (!hasSkills || !job.after.every((id) => this.doneSteps.has(id))) return;
    const endStep = this.step + job.workSteps;
    this.shifts.set(job.id, { crew: crew.map(({ id }) => id), endStep });
    for (const unit of crew) {
      unit.whereabouts = { place: job, freeStep: endStep };
      (unit.order as Order).outcome = { step: endStep };
    }
  }

  #setOut(unit: Unit, place: Site): void {
    const from = unit.whereabouts.place;
    const freeStep = this.step + stepsBetween(this.#mission.problem, from, place);
    unit.whereabouts = { place, freeStep, trip: { from, startStep: this.step } };
  }

  #failure(code: string, message: string, steps = 1): Order['outcome'] {
    return { step: this.step + steps, error: { code, message } };
  }

  /** Begins the action if the robot is free to. A robot that waits for its crew is bound to fail until the job starts. */
  #outcomeOf(unit: Unit, action: Action): Order['outcome'] {
    const { places, jobs, patienceSteps } = this.#mission;
    const { place, freeStep } = unit.whereabouts;
    const isTrip = action.do === 'go_to';
    const id = String(isTrip ? action.place : action.job);
    const target = (isTrip ? places : jobs).get(id);
    if (!target) return this.#failure('INVALID_TARGET', `There is no such ${isTrip ? 'place' : 'job'} as ${id}.`);
    const isAtIt = isTrip ? place === target : this.shifts.get(id)?.crew.includes(unit.id);
    if (isAtIt) return { step: Math.max(freeStep, this.step + 1) };
    if (freeStep > this.step || this.#isRecalled(unit)) return undefined;
    if (isTrip) {
      this.#setOut(unit, target);
      return { step: unit.whereabouts.freeStep };
    }
    if (place !== target) return this.#failure('TOO_FAR', `It is at ${place.id}, not at ${id}.`);
    if (this.doneSteps.has(id)) return this.#failure('ALREADY_DONE', `${id} is done.`);
    if (this.shifts.has(id)) return this.#failure('TAKEN', `${id} has started without it.`);
    if (!jobs.get(id)?.skills.some((skill) => unit.type.includes(skill)))
      return this.#failure('NO_SKILL', `It has no skill that ${id} needs.`);
    return this.#failure(
      'NO_CREW',
      `${id} did not start in ${patienceSteps} steps, for lack of a skill or a predecessor.`,
      patienceSteps,
    );
  }
}
