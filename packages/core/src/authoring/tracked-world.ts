import type { Action } from '../contracts/action.ts';
import type { Change } from '../contracts/briefing.ts';
import type { World, WorldContext } from '../contracts/environment.ts';
import type { Fact } from '../contracts/fact.ts';
import type { JobId, RobotId } from '../contracts/json.ts';
import type { Job, Observation } from '../contracts/observation.ts';
import { InputError } from '../input/input-error.ts';
import { type EndedAction, type JobTerms, JobTracker } from './job-tracker.ts';
import { Search, type SearchRules } from './search.ts';

export interface TrackedRules extends Pick<World, 'progress' | 'learn'> {
  /**
   * Lists the unfinished jobs as if all had arrived and everybody knew everything. `isOpen` says whether this team takes
   * a job to be unfinished, for wording the rest of the observation without giving anything away.
   */
  observe(team: number, isOpen: (job: JobId) => boolean): Observation;
  /** How many steps the action takes if it starts now. It is rounded up, to 1 at least. */
  duration(robot: RobotId, action: Action): number;
  /** Arrivals, deadlines and hiding places, by job. With a deadline, progress is the share of jobs done in time. */
  readonly jobTerms?: Readonly<Record<JobId, JobTerms>>;
  /** Needed for jobs with `hiddenAt`. */
  readonly search?: SearchRules;
}

function withJobs(
  inner: Observation,
  jobs: readonly Job[],
  facts: readonly Fact[] | undefined,
  search?: Observation,
): Observation {
  const all = [...jobs, ...(search?.jobs ?? [])];
  const byId = new Map(all.map((job) => [job.id, job]));
  return {
    jobs: all,
    job: (id) => byId.get(id),
    facts,
    robot: (id) => inner.robot(id),
    draft(options) {
      const [own, searching] = [inner.draft(options), search?.draft(options)];
      if (!searching) return own;
      return {
        cost: (job, crew) => (search?.job(job.id) ? searching : own).cost(job, crew),
        add: (job, crew) => (search?.job(job.id) ? searching : own).add(job, crew),
      };
    },
    describe: (focus, options) =>
      inner.describe(
        focus?.filter((id) => !search?.job(id)),
        options,
      ),
    choices: inner.choices?.bind(inner),
    dryRun: inner.dryRun?.bind(inner),
    jobFor: inner.jobFor?.bind(inner),
    wordsFor: inner.wordsFor?.bind(inner),
    seenStep: inner.seenStep?.bind(inner),
    places: inner.places,
    snapshot: inner.snapshot && (() => withJobs(inner.snapshot?.() ?? inner, jobs, facts, search)),
  };
}

/** What `timedWorld` lays over a user's rules for arrivals, deadlines, hidden jobs and local knowledge. */
export class TrackedWorld {
  readonly jobs: JobTracker;
  readonly #context: WorldContext;
  readonly #rules: TrackedRules;
  readonly #isLocal: boolean;
  readonly #search: Search | undefined;
  readonly #hiddenReleases: readonly number[];
  #step = 0;

  constructor(context: WorldContext, rules: TrackedRules, isLocal: boolean) {
    const { jobTerms = {}, search } = rules;
    this.#context = context;
    this.#rules = rules;
    this.#isLocal = isLocal;
    const hidden = Object.entries(jobTerms).filter(([, { hiddenAt }]) => hiddenAt !== undefined);
    for (const [id, { hiddenAt = '' }] of hidden) {
      if (search?.places.includes(hiddenAt)) continue;
      throw new InputError(
        `jobTerms: ${id} is hidden where no robot can go, as "${hiddenAt}" is not among search.places`,
      );
    }
    this.#hiddenReleases = hidden.map(([, { releaseStep = 0 }]) => releaseStep);
    this.#search = search && hidden.length > 0 ? new Search(context, search) : undefined;
    this.jobs = new JobTracker(
      context,
      context.teams.flatMap((_, team) => this.#plain(team).jobs),
      jobTerms,
      isLocal,
    );
    this.#lookAround();
  }

  advance(step: number, ended: readonly EndedAction[]): { changes: Change[]; jobsLost: JobId[] } {
    this.#step = step;
    const placeOf = (robot: RobotId): string | undefined =>
      this.#plain(this.#context.robots.find(({ id }) => id === robot)?.team ?? 0).robot(robot)?.place;
    const { changes, jobsLost } = this.jobs.advance(step, ended, placeOf);
    return { changes: ended.length + changes.length > 0 ? [...changes, ...this.#lookAround()] : [], jobsLost };
  }

  observe(team: number): Observation {
    const jobs = this.jobs.jobsOf(team, this.#plain(team).jobs);
    const open = new Set(jobs.map(({ id }) => id));
    const inner = this.#rules.observe(team, (id) => open.has(id));
    const facts = [...this.jobs.facts(team), ...(this.#search?.facts(team) ?? []), ...(inner.facts ?? [])];
    const search = this.jobs.isSearching(team)
      ? this.#search?.observe(team, inner, this.#searchStep, this.#rules.duration)
      : undefined;
    return withJobs(inner, jobs, this.#isLocal ? facts : undefined, search);
  }

  learn(team: number, facts: readonly Fact[]): readonly Fact[] {
    if (!this.#isLocal) return [];
    const news = facts.filter(
      (fact) => this.jobs.learn(team, fact) || this.#search?.learn(team, fact, this.#searchStep),
    );
    return [...new Set([...news, ...(this.#rules.learn?.(team, facts) ?? [])])];
  }

  /** When the latest hidden job arrived. */
  get #searchStep(): number {
    return Math.max(0, ...this.#hiddenReleases.filter((step) => step <= this.#step));
  }

  #plain(team: number): Observation {
    return this.#rules.observe(team, () => true);
  }

  /** Each robot sees the place where it is. */
  #lookAround(): Change[] {
    if (!this.#isLocal) return [];
    return this.#context.teams.flatMap((robots, team) => {
      const observation = this.#plain(team);
      this.jobs.list(observation.jobs, team);
      return robots.flatMap(({ id }): Change[] => {
        const place = observation.robot(id)?.place;
        if (place === undefined) return [];
        this.#search?.note(team, place, this.#step, this.#searchStep);
        const found = this.jobs.look(team, place);
        return found.length > 0
          ? [{ kind: 'found', text: `${id} found ${found.join(', ')} at ${place}`, teams: [team], urgent: true }]
          : [];
      });
    });
  }
}
