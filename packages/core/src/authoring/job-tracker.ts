import { type Action, formatAction } from '../contracts/action.ts';
import type { Change } from '../contracts/briefing.ts';
import type { Progress, WorldContext } from '../contracts/environment.ts';
import { type Fact, JOB_FACT, type JobStatus, jobFact } from '../contracts/fact.ts';
import type { JobId, RobotId } from '../contracts/json.ts';
import type { Job } from '../contracts/observation.ts';
import { InputError } from '../input/input-error.ts';
import { unknownName } from '../input/names.ts';

/** When a job arrives and falls due, and who knows of it. */
export interface JobTerms {
  /** Nobody knows of it before this step. */
  readonly releaseStep?: number;
  /** If it is not done by this step it is lost, with the jobs after it. */
  readonly deadlineStep?: number;
  /** Under `knowledge: local`, the one team that is told of it: an index, which wraps around, or a seeded one. */
  readonly announcedTo?: number | 'random';
  /** Under `knowledge: local`, a team knows of it only once one of its robots has been at this place, or it is told. */
  readonly hiddenAt?: string;
}

/** How a job ended, and what gives that away to a team that did not do it. */
interface Ending {
  readonly fact: Fact;
  readonly place?: string;
  /** What its robot did for it, the last action last. */
  readonly actions?: readonly string[];
}

/** An action that has ended, as the tracker needs it. */
export interface EndedAction {
  readonly robot: RobotId;
  readonly action: Action;
  readonly hasFailed: boolean;
  readonly jobsDone: readonly JobId[];
}

/** Keeps the arrivals and deadlines of a world's jobs, and what each team knows of them. */
export class JobTracker {
  /** Every job that the world has ever listed, predecessors first. */
  readonly #jobs = new Map<JobId, Job>();
  readonly #terms: ReadonlyMap<JobId, JobTerms>;
  readonly #context: WorldContext;
  readonly #isLocal: boolean;
  readonly #teamsTold = new Map<JobId, number>();
  readonly #endings = new Map<JobId, Ending>();
  readonly #known: readonly Map<JobId, Fact>[];
  readonly #recentActions = new Map<RobotId, string[]>();
  #step = 0;

  constructor(context: WorldContext, jobs: readonly Job[], terms: Readonly<Record<JobId, JobTerms>>, isLocal: boolean) {
    this.#context = context;
    this.#isLocal = isLocal;
    this.#terms = new Map(Object.entries(terms));
    this.#known = context.teams.map(() => new Map());
    this.list(jobs);
    const random = context.random('arrivals');
    // Jobs that arrive together are one announcement.
    const drawn = new Map<number, number>();
    for (const [id, { announcedTo, releaseStep = 0 }] of this.#terms) {
      this.#check(id);
      if (announcedTo === undefined) continue;
      const count = context.teams.length;
      const draw = drawn.get(releaseStep) ?? random.integer(count);
      drawn.set(releaseStep, draw);
      this.#teamsTold.set(id, announcedTo === 'random' ? draw : announcedTo % count);
    }
    this.#release();
  }

  /** The next step at which a job arrives or falls due. */
  get nextStep(): number {
    const steps = [...this.#terms.values()].flatMap(({ releaseStep = 0, deadlineStep = 0 }) => [
      releaseStep,
      deadlineStep,
    ]);
    return steps.reduce((next, step) => (step > this.#step ? Math.min(next, step) : next), Infinity);
  }

  /** By the count of jobs, since the world's own measure knows nothing of lateness. */
  get progress(): Progress {
    const statuses = [...this.#jobs.values()]
      .filter(({ background }) => !background)
      .map(({ id }) => this.#endings.get(id)?.fact.value);
    const completionRate = statuses.filter((status) => status === 'done').length / statuses.length;
    return { completionRate, finished: !statuses.includes(undefined), hasLostJobs: statuses.includes('lost') };
  }

  get unfinished(): Job[] {
    return [...this.#jobs.values()].filter(({ id, background }) => !background && !this.#endings.has(id));
  }

  /** Takes note of jobs that the world lists, so that they can still be shown to a team that has not seen them end. */
  list(jobs: readonly Job[], team = 0): void {
    for (const job of jobs) {
      const { releaseStep = job.releaseStep, deadlineStep = job.deadlineStep } = this.#terms.get(job.id) ?? {};
      // The predecessors of when it was first listed, as the world leaves out those that are done.
      const { after } = this.#jobs.get(job.id) ?? job;
      this.#jobs.set(job.id, { ...job, after, releaseStep, deadlineStep });
      if (this.#known[team]?.get(job.id)?.value === 'done') this.#reopen(job.id);
    }
  }

  /** Moves on to `step`, at which these actions ended. */
  advance(
    step: number,
    ended: readonly EndedAction[],
    placeOf: (robot: RobotId) => string | undefined,
  ): { changes: Change[]; jobsLost: JobId[] } {
    this.#step = step;
    const changes = this.#release();
    for (const action of ended) this.#end(action, placeOf(action.robot));
    const jobsLost: JobId[] = [];
    for (const { id, after, deadlineStep = Infinity } of this.unfinished) {
      if (deadlineStep > step && !after.some((earlier) => this.isLost(earlier))) continue;
      this.#endings.set(id, { fact: jobFact(id, 'lost', step) });
      jobsLost.push(id);
    }
    return { changes, jobsLost };
  }

  isLost(id: JobId): boolean {
    return this.#endings.get(id)?.fact.value === 'lost';
  }

  /** One of the team's robots is at the place. Returns the hidden jobs that it finds there. */
  look(team: number, place: string): JobId[] {
    for (const { fact, place: where } of this.#endings.values()) if (where === place) this.#note(team, fact);
    const here = [...this.#terms].filter(([id, { hiddenAt }]) => hiddenAt === place && this.#isReleased(id));
    return here.filter(([id]) => this.#note(team, this.#endings.get(id)?.fact ?? this.#opening(id))).map(([id]) => id);
  }

  /** Whether the team has still to find some job that has arrived. */
  isSearching(team: number): boolean {
    const isUnfound = ([id, { hiddenAt, deadlineStep = Infinity }]: [JobId, JobTerms]): boolean =>
      hiddenAt !== undefined && this.#isReleased(id) && deadlineStep > this.#step && !this.#known[team]?.has(id);
    return this.#isLocal && [...this.#terms].some(isUnfound);
  }

  /** Only what is true is learnt. */
  learn(team: number, fact: Fact): boolean {
    const { kind, subject, value } = fact;
    if (kind !== JOB_FACT || !this.#jobs.has(subject) || !this.#isReleased(subject)) return false;
    const truth = value === 'open' ? this.#opening(subject) : this.#endings.get(subject)?.fact;
    return truth?.value === value && this.#note(team, truth);
  }

  facts(team: number): Fact[] {
    return [...(this.#known[team]?.values() ?? [])];
  }

  /** The jobs that the team takes to be unfinished, given those that the world lists for it. */
  jobsOf(team: number, listed: readonly Job[]): Job[] {
    this.list(listed, team);
    const isListed = new Set(listed.map(({ id }) => id));
    const statuses = new Map<JobId, JobStatus | 'unknown'>();
    const jobs: Job[] = [];
    for (const job of this.#jobs.values()) {
      const before = job.after.map((id) => statuses.get(id));
      let status = this.#statusFor(team, job.id, isListed.has(job.id));
      if (status === 'open' && before.includes('lost')) status = 'lost';
      if (status === 'open' && before.includes('unknown')) status = 'unknown';
      // Unseen, a job past its deadline may have been done in time, and then those after it are not lost.
      if (status === 'open' && (job.deadlineStep ?? Infinity) <= this.#step) status = 'done';
      statuses.set(job.id, status);
      if (status === 'open') jobs.push({ ...job, after: job.after.filter((id) => statuses.get(id) === 'open') });
    }
    return jobs;
  }

  #statusFor(team: number, id: JobId, isListed: boolean): JobStatus | 'unknown' {
    const ending = this.#endings.get(id);
    if (!this.#isReleased(id)) return 'unknown';
    // The world has withdrawn it, or keeps it from this team.
    if (!ending && !isListed) return 'done';
    if (!this.#isLocal) return (ending?.fact.value as JobStatus | undefined) ?? 'open';
    const isSecret = this.#teamsTold.has(id) || this.#terms.get(id)?.hiddenAt !== undefined;
    return (this.#known[team]?.get(id)?.value as JobStatus | undefined) ?? (isSecret ? 'unknown' : 'open');
  }

  #end({ robot, action, hasFailed, jobsDone }: EndedAction, place: string | undefined): void {
    const team = this.#context.robots.find(({ id }) => id === robot)?.team ?? 0;
    const text = formatAction(action);
    const actions = [...(this.#recentActions.get(robot) ?? []), text];
    this.#recentActions.set(robot, jobsDone.length > 0 || hasFailed ? [] : actions);
    for (const id of jobsDone) {
      if (!this.#endings.has(id) && !this.#jobs.get(id)?.background)
        this.#endings.set(id, { fact: jobFact(id, 'done', this.#step), place, actions });
      const ending = this.#endings.get(id);
      if (ending) this.#note(team, ending.fact);
    }
    if (jobsDone.length > 0) return;
    // Trying a job shows that it has been done already.
    for (const ending of this.#endings.values()) {
      if (hasFailed ? ending.actions?.includes(text) : ending.actions?.at(-1) === text) this.#note(team, ending.fact);
    }
  }

  /** The world lists a job that the team knows was done, so its work has been undone. */
  #reopen(id: JobId): void {
    this.#endings.delete(id);
    for (const known of this.#known) if (known.has(id)) known.set(id, jobFact(id, 'open', this.#step));
  }

  #release(): Change[] {
    return [...this.#terms].flatMap(([id, { releaseStep = 0, hiddenAt }]): Change[] => {
      if (releaseStep !== this.#step) return [];
      const team = this.#isLocal ? this.#teamsTold.get(id) : undefined;
      if (team !== undefined) this.#note(team, this.#opening(id));
      const teams = team === undefined ? [...this.#context.teams.keys()] : [team];
      const isUnseen = this.#isLocal && hiddenAt !== undefined && team === undefined;
      return [{ kind: 'job', text: isUnseen ? 'a new job is to be found' : `new: ${id}`, teams, urgent: true }];
    });
  }

  #isReleased(id: JobId): boolean {
    return (this.#terms.get(id)?.releaseStep ?? 0) <= this.#step;
  }

  #opening(id: JobId): Fact {
    return jobFact(id, 'open', this.#terms.get(id)?.releaseStep ?? 0);
  }

  /** Whether it was news. */
  #note(team: number, fact: Fact): boolean {
    const known = this.#known[team]?.get(fact.subject);
    if (known && (fact.value === 'open' || known.value !== 'open')) return false;
    this.#known[team]?.set(fact.subject, fact);
    return true;
  }

  #check(id: JobId): void {
    const job = this.#jobs.get(id);
    if (!job) throw new InputError(`jobTerms: ${unknownName('job', id, [...this.#jobs.keys()])}`);
    const { releaseStep = 0, deadlineStep, announcedTo = 0 } = this.#terms.get(id) ?? {};
    for (const [key, value] of Object.entries({ releaseStep, deadlineStep, announcedTo })) {
      if (
        value === undefined ||
        (key === 'announcedTo' && value === 'random') ||
        (Number.isInteger(value) && Number(value) >= 0)
      )
        continue;
      throw new InputError(`jobTerms: ${key} of ${id} must be a whole number from 0, not ${value}`);
    }
    const awaited = new Set([id]);
    for (const earlier of awaited) {
      const release = this.#terms.get(earlier)?.releaseStep ?? 0;
      if ((deadlineStep ?? Infinity) <= release) {
        throw new InputError(
          `jobTerms: the deadline of ${id}, step ${deadlineStep}, is not after the release of ${earlier}, step ${release}`,
        );
      }
      for (const further of this.#jobs.get(earlier)?.after ?? []) awaited.add(further);
    }
  }
}
