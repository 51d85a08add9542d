import type { Action } from '../contracts/action.ts';
import type { JobId, RobotId, Section } from '../contracts/json.ts';
import type {
  Crew,
  DescribeOptions,
  Draft,
  Job,
  Observation,
  RobotReport,
  ScheduledAction,
} from '../contracts/observation.ts';

/** One action of a job, as an agent expects it to go. */
export interface ExpectedAction {
  readonly action: Action;
  readonly steps: number;
  /** What it changes about the robot, such as its `place`. The robot's next job starts from there. */
  readonly leaves?: Partial<Omit<RobotReport, 'id'>>;
}

/** What one agent knows, from which `observationOf` makes the rest. */
export interface Knowledge extends Pick<Observation, 'choices' | 'dryRun' | 'jobFor' | 'places'> {
  /** The unfinished jobs, predecessors first. Any `after` that is not among them counts as done. */
  readonly jobs: readonly Job[];
  /** The agent's own robots. */
  readonly robots: readonly RobotReport[];
  /** Other teams' robots, as last seen. */
  readonly seen?: readonly RobotReport[];
  /** How the robot would fill the job's role with this index, or `undefined` if it cannot. */
  actionsFor(job: Job, robot: RobotReport, role: number): readonly ExpectedAction[] | undefined;
  /** What a model needs to know beyond the briefing, its robots and the jobs. */
  describe?(focus?: readonly JobId[], options?: DescribeOptions): string | readonly Section[];
}

/** A job for any one robot of a type. It uses up nothing but itself, unless `more` says so. */
export function soloJob(id: JobId, goal: string, robotType: string, more?: Partial<Job>): Job {
  return { id, goal, roles: [{ name: robotType, robotTypes: [robotType] }], uses: [id], after: [], ...more };
}

interface Projection {
  readonly report: RobotReport;
  readonly freeAtStep: number;
}

/** The robots of a crew work side by side, each as soon as it is free. */
class ProjectedDraft implements Draft {
  readonly #knowledge: Knowledge;
  readonly #projections = new Map<RobotId, Projection>();
  readonly #endSteps = new Map<JobId, number>();

  constructor(knowledge: Knowledge, reports: readonly RobotReport[]) {
    this.#knowledge = knowledge;
    for (const report of [...(knowledge.seen ?? []), ...reports, ...knowledge.robots]) {
      this.#projections.set(report.id, { report, freeAtStep: 0 });
    }
  }

  cost(job: Job, crew: Crew): number {
    return this.#lay(job, crew).endStep;
  }

  add(job: Job, crew: Crew): readonly ScheduledAction[] {
    const { endStep, scheduled, projections } = this.#lay(job, crew);
    if (endStep === Infinity) return [];
    this.#endSteps.set(job.id, endStep);
    for (const projection of projections) this.#projections.set(projection.report.id, projection);
    return scheduled.filter(({ robot }) => this.#knowledge.robots.some(({ id }) => id === robot));
  }

  /** A robot that nobody has seen or heard of is taken to be where the agent's first one is. */
  #projectionOf(id: RobotId): Projection {
    const { place = '', positionMetres } = this.#knowledge.robots[0] ?? {};
    return this.#projections.get(id) ?? { report: { id, place, positionMetres }, freeAtStep: 0 };
  }

  #lay(job: Job, crew: Crew): { endStep: number; scheduled: ScheduledAction[]; projections: Projection[] } {
    const readyStep = Math.max(0, ...job.after.map((id) => this.#endSteps.get(id) ?? 0));
    const laid = { endStep: readyStep, scheduled: [] as ScheduledAction[], projections: [] as Projection[] };
    for (const [role, robot] of crew.entries()) {
      // A robot that fills several shared roles acts once, in the first.
      if (robot === null || (job.sharedRoles && crew.indexOf(robot) < role)) continue;
      let { report, freeAtStep: step } = this.#projectionOf(robot);
      const expected = this.#knowledge.actionsFor(job, report, role);
      if (!expected) return { ...laid, endStep: Infinity };
      step = Math.max(step, readyStep);
      for (const { action, steps, leaves } of expected) {
        laid.scheduled.push({ robot, action, startStep: step, endStep: step + steps });
        step += steps;
        if (leaves) report = { ...report, ...leaves };
      }
      laid.projections.push({ report, freeAtStep: step });
      laid.endStep = Math.max(laid.endStep, step);
    }
    return laid;
  }
}

/** A whole `Observation`, with job look-up and drafts, from a list of jobs and the actions that each takes. */
export function observationOf(knowledge: Knowledge): Observation {
  const { robots, seen = [], choices, dryRun, jobFor, places } = knowledge;
  const unfinished = new Set(knowledge.jobs.map(({ id }) => id));
  const isOpen = (id: JobId): boolean => unfinished.has(id);
  const jobs = knowledge.jobs.map((job) =>
    job.after.every(isOpen) ? job : { ...job, after: job.after.filter(isOpen) },
  );
  const jobsById = new Map(jobs.map((job) => [job.id, job]));
  const reportsById = new Map([...seen, ...robots].map((report) => [report.id, report]));
  return {
    jobs,
    job: (id) => jobsById.get(id),
    robot: (id) => reportsById.get(id),
    draft: ({ reports = [] }) => new ProjectedDraft(knowledge, reports),
    describe(focus, options) {
      const described = knowledge.describe?.(focus, options) ?? [];
      return typeof described === 'string' ? [{ title: 'World', text: described }] : described;
    },
    choices,
    dryRun,
    jobFor,
    places,
  };
}
