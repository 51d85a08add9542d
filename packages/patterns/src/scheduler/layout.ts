import {
  type Action,
  type Agent,
  type Crew,
  type Draft,
  JOB_DONE,
  type Job,
  type JobId,
  membersOf,
  type RobotId,
  wait,
  waitUntil,
} from '@teamgraph/core';
import { endOf } from './timings.ts';

/** A cost is an estimate, so a job that seems a little too late is still tried. */
const COST_TOLERANCE = 1.1;

export interface Booking {
  readonly job: Job;
  readonly crew: Crew;
}

/** What is laid on one robot. */
export interface Route {
  readonly actions: Action[];
  readonly jobs: JobId[];
  endStep: number;
  /** Its plan stops before a job that it has no way to wait for. */
  isCut: boolean;
}

/** Bookings laid one after another on a true draft, which gives each robot's actions. */
export class Layout {
  readonly draft: Draft;
  readonly routes: ReadonlyMap<RobotId, Route>;
  readonly laid = new Map<
    JobId,
    { readonly members: readonly RobotId[]; readonly endStep: number; readonly isPlanned: boolean }
  >();
  /** Jobs that would end after their deadline, or that wait for such a job. */
  readonly late = new Set<JobId>();
  readonly #agent: Agent;

  constructor(agent: Agent, bookings: readonly Booking[] = []) {
    this.#agent = agent;
    this.draft = agent.observation.draft({ waits: agent.loop.waits });
    this.routes = new Map(
      agent.group[agent.index]?.robots.map(({ id }) => [id, { actions: [], jobs: [], endStep: 0, isCut: false }]),
    );
    for (const booking of bookings) this.add(booking);
  }

  /** A job that is too late, or that its crew cannot take up yet, is left out. The crew first holds for `delaySteps`. */
  add({ job, crew }: Booking, delaySteps = 0): void {
    const { draft, laid, late } = this;
    const { step, loop } = this.#agent;
    if (job.after.some((id) => late.has(id))) late.add(job.id);
    const cost = job.after.every((id) => laid.has(id)) ? draft.cost(job, crew) : Infinity;
    if (cost === Infinity) return;
    const stepsLeft = (job.deadlineStep ?? Infinity) - step;
    if (cost > stepsLeft * COST_TOLERANCE) return void late.add(job.id);
    const members = membersOf(crew);
    const routes = members.map((robot) => this.routes.get(robot) as Route);
    const awaited = draft.waitsForPredecessors
      ? []
      : job.after.filter((id) => laid.get(id)?.members.some((robot) => !members.includes(robot)));
    const isPlanned =
      routes.every(({ isCut }) => !isCut) &&
      job.after.every((id) => laid.get(id)?.isPlanned) &&
      (loop.waits === 'until' || awaited.length === 0);
    const lastJobs = routes.flatMap(({ jobs }) => jobs.slice(-1));
    const actions = draft.add(job, crew);
    for (const [index, route] of routes.entries()) {
      const own = actions.filter(({ robot }) => robot === members[index]);
      route.endStep = endOf(own, route.endStep);
      route.isCut = !isPlanned;
      if (route.isCut) continue;
      // A robot may set out before a new partner is done with its last job, but must not take that for its arrival.
      const mayMistake = loop.waits === 'until' && !draft.waitsForPredecessors;
      const partnersJobs = mayMistake ? lastJobs.filter((id) => !route.jobs.includes(id)) : [];
      route.jobs.push(job.id);
      route.actions.push(
        ...awaited.map((id) => waitUntil(JOB_DONE, id)),
        ...(delaySteps > 0 ? [wait(delaySteps)] : []),
        ...own.map(({ action }) => action).toSpliced(1, 0, ...partnersJobs.map((id) => waitUntil(JOB_DONE, id))),
      );
    }
    const endStep = endOf(actions);
    laid.set(job.id, { members, endStep, isPlanned });
    if (endStep > stepsLeft) late.add(job.id);
  }

  /** Sends each robot to where the mission wants it at the end. */
  close(): void {
    for (const [robot, route] of this.routes) {
      const actions = route.isCut ? [] : (this.draft.closing?.(robot) ?? []);
      route.actions.push(...actions.map(({ action }) => action));
      route.endStep = endOf(actions, route.endStep);
    }
  }
}
