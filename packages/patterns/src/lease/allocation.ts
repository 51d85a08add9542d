import {
  type CostedCrew,
  crewAmong,
  type Draft,
  type Job,
  type JobId,
  membersOf,
  type Robot,
  type RobotId,
} from '@teamgraph/core';
import { assignByCost } from '../blocks/assignment.ts';
import { balance, type CrewQueue } from './balance.ts';
import type { Run } from './runs.ts';

/** Teams and runs are matched this many at a time, so that the work grows only as fast as the fleet. */
const BLOCK_SIZE = 8;
const MAX_JOBS_WEIGHED = 32;

export interface Award {
  readonly job: Job;
  readonly crew: readonly RobotId[];
  /** Expected, in steps from now. */
  readonly endStep: number;
}

export interface Market {
  /** The robots on offer, team by team. */
  readonly teams: readonly (readonly Robot[])[];
  readonly teamOf: (robot: RobotId) => number | undefined;
  readonly newDraft: () => Draft;
  readonly holdersOf: (job: Job) => readonly RobotId[];
  /** When a job that is leased already is expected to end. */
  readonly leasedEndStep: (job: JobId) => number;
  readonly maxJobsPerRobot: number;
  /** In a world that keeps bringing new work, a queued job would be stale by its turn. */
  readonly isChanging: boolean;
  /** False deals the work out in order, whatever it costs. */
  readonly byCost: boolean;
}

/** Lays work on the robots on offer, keeping track of when each would be free again. */
export class Allocation {
  readonly awards: Award[] = [];
  readonly #market: Market;
  readonly #draft: Draft;
  readonly #endSteps = new Map<JobId, number>();
  readonly #crews = new Map<Run, readonly RobotId[]>();
  readonly #loads = new Map<RobotId, { jobs: number; endStep: number; waitedSteps: number }>();

  constructor(market: Market) {
    this.#market = market;
    this.#draft = market.newDraft();
  }

  /** The runs with the most work behind them go first, each time to the teams that would be done soonest. */
  place(runs: readonly Run[]): void {
    const { tailSteps, pathSteps } = this.#measure(runs);
    let waiting = this.#market.byCost
      ? runs.toSorted((a, b) => (pathSteps.get(b) ?? 0) - (pathSteps.get(a) ?? 0))
      : runs;
    for (let teams = this.#teamsWithRoom(); teams.length > 0; teams = this.#teamsWithRoom()) {
      const block = teams.slice(0, BLOCK_SIZE);
      const batch: Run[] = [];
      for (const run of waiting) {
        // Runs that are as pressing as the last one needed are weighed too, so that cost decides among them.
        const last = batch[block.length - 1];
        if (batch.length === MAX_JOBS_WEIGHED || (last && pathSteps.get(run) !== pathSteps.get(last))) break;
        if ([...run.after].every((earlier) => this.#crews.has(earlier))) batch.push(run);
      }
      if (batch.length === 0) return;
      const bids = batch.map((run) => block.map((robots) => this.#bid(run, robots)));
      // Squares favour an even finish over a low total.
      const costs = bids.map((row, index) =>
        row.map((bid) => (bid ? (bid.cost + (tailSteps.get(batch[index] as Run) ?? 0)) ** 2 : Infinity)),
      );
      for (const [row, column] of this.#match(costs)) this.#award(batch[row] as Run, bids[row]?.[column] as CostedCrew);
      const unwanted = batch.filter((_, row) => bids[row]?.every((bid) => !bid));
      // A run that these teams cannot do may be in another's hands, or need robots of several.
      for (const run of unwanted) this.#award(run, this.#bid(run, this.#teamsWithRoom().flat()));
      waiting = waiting.filter((run) => !this.#crews.has(run) && !unwanted.includes(run));
    }
  }

  /** This allocation, or one of the same runs in which the last crew is done sooner. */
  balanced(): Allocation {
    const { byCost, holdersOf, newDraft, teamOf } = this.#market;
    const queues = new Map<string, CrewQueue>();
    const tied = new Set<Run>();
    for (const [run, crew] of this.#crews) {
      const queue = queues.get(String(crew)) ?? { crew, runs: [] };
      queues.set(String(crew), queue);
      queue.runs.push(run);
      const [first] = run.jobs;
      if (run.after.size > 0 || first.after.length > 0 || holdersOf(first).length > 0 || this.#isMixed(crew))
        tied.add(run);
      for (const earlier of run.after) tied.add(earlier);
    }
    const free = [...queues.values()].filter(({ runs }) => !runs.some((run) => tied.has(run)));
    // The agent's own crew comes first, to serve as the yardstick.
    free.sort((a, b) => (teamOf(a.crew[0] as RobotId) ?? 0) - (teamOf(b.crew[0] as RobotId) ?? 0));
    const moving = new Set(free.flatMap(({ runs }) => runs));
    if (!byCost || !balance(free, newDraft)) return this;
    const better = new Allocation(this.#market);
    for (const [run, crew] of this.#crews) if (!moving.has(run)) better.#award(run, { crew });
    for (const queue of free) for (const run of queue.runs) better.#award(run, queue);
    return better;
  }

  /** Gives the robots that have nothing else to do background jobs for about `horizonSteps`. */
  fill(jobs: readonly Job[], isAvailable: (robot: RobotId) => boolean, horizonSteps: number): void {
    const robots = this.#market.teams.flat().filter(({ id }) => isAvailable(id) && !this.#loads.has(id));
    const open = new Set(jobs);
    for (let start = 0; start < robots.length; start += BLOCK_SIZE) {
      let takers = robots.slice(start, start + BLOCK_SIZE);
      while (takers.length > 0) {
        const weighed = [...open].slice(0, MAX_JOBS_WEIGHED);
        const bids = takers.map((robot) => weighed.map((job) => crewAmong(this.#draft, job, [robot])));
        const pairs = this.#match(bids.map((row) => row.map((bid) => bid?.cost ?? Infinity)));
        for (const [row, column] of pairs) {
          const job = weighed[column] as Job;
          this.#award({ jobs: [job], after: new Set(), continues: undefined }, bids[row]?.[column]);
          open.delete(job);
        }
        const wantsMore = ({ id }: Robot): boolean =>
          this.#hasRoom(id) && (this.#loads.get(id)?.endStep ?? 0) < horizonSteps;
        takers = pairs.map(([row]) => takers[row] as Robot).filter(wantsMore);
      }
    }
  }

  #match(costs: readonly (readonly number[])[]): [number, number][] {
    if (this.#market.byCost) return assignByCost(costs);
    return assignByCost(
      costs.map((row, index) => row.map((cost, column) => (cost === Infinity ? cost : Math.abs(index - column)))),
    );
  }

  /** For each run, the steps after its first job, and the steps of the longest chain of runs that starts with it. */
  #measure(runs: readonly Run[]): { tailSteps: Map<Run, number>; pathSteps: Map<Run, number> } {
    const tailSteps = new Map<Run, number>();
    const pathSteps = new Map<Run, number>();
    const draft = this.#market.newDraft();
    const robots = this.#market.teams.slice(0, BLOCK_SIZE).flat();
    for (const run of runs) {
      const first = run.jobs.length > 1 ? crewAmong(draft, run.jobs[0], robots, []) : undefined;
      if (!first) continue;
      for (const job of run.jobs) {
        const endStep = draft.cost(job, first.crew);
        if (endStep === Infinity) break;
        tailSteps.set(run, endStep - first.cost);
        draft.add(job, first.crew);
      }
    }
    for (const run of runs.toReversed()) {
      const steps = (pathSteps.get(run) ?? 0) + (tailSteps.get(run) ?? 0) + 1;
      pathSteps.set(run, steps);
      for (const earlier of run.after) pathSteps.set(earlier, Math.max(pathSteps.get(earlier) ?? 0, steps));
    }
    return { tailSteps, pathSteps };
  }

  #hasRoom(robot: RobotId): boolean {
    return (this.#loads.get(robot)?.jobs ?? 0) < this.#market.maxJobsPerRobot;
  }

  /** The least loaded first. */
  #teamsWithRoom(): Robot[][] {
    const teams = this.#market.teams.map((robots) => ({
      robots: robots.filter(({ id }) => this.#hasRoom(id)),
      endStep: Math.max(...robots.map(({ id }) => this.#loads.get(id)?.endStep ?? 0)),
    }));
    return teams
      .filter(({ robots }) => robots.length > 0)
      .sort((a, b) => a.endStep - b.endStep)
      .map(({ robots }) => robots);
  }

  /** How long the crew would have held, in all, for predecessors before it could begin the job. */
  #waitedSteps(job: Job, crew: CostedCrew['crew']): number {
    const loads = crew.map((robot) => this.#loads.get(robot as RobotId));
    const freeStep = Math.max(...loads.map((load) => load?.endStep ?? 0));
    const readyStep = Math.max(0, ...job.after.map((id) => this.#endSteps.get(id) ?? this.#market.leasedEndStep(id)));
    return Math.max(...loads.map((load) => load?.waitedSteps ?? 0)) + Math.max(0, readyStep - freeStep);
  }

  #bid(run: Run, robots: readonly Robot[]): CostedCrew | undefined {
    const [job] = run.jobs;
    const earlierCrew = run.continues && this.#crews.get(run.continues);
    const pool = earlierCrew ? robots.filter(({ id }) => earlierCrew.includes(id)) : robots;
    const found = crewAmong(this.#draft, job, pool, earlierCrew ? [] : this.#market.holdersOf(job));
    return found && { crew: found.crew, cost: found.cost + this.#waitedSteps(job, found.crew) };
  }

  #isMixed(crew: readonly RobotId[]): boolean {
    return new Set(crew.map(this.#market.teamOf)).size > 1;
  }

  #award(run: Run, bid: Pick<CostedCrew, 'crew'> | undefined): void {
    if (!bid) return;
    const crew = bid.crew as readonly RobotId[];
    // A crew from several teams cannot plan past its first hand-over, so nothing is queued behind its run.
    const isLast = this.#isMixed(crew) || (this.#market.isChanging && !run.jobs[0].background);
    this.#crews.set(run, crew);
    for (const job of run.jobs) {
      const waitedSteps = this.#waitedSteps(job, crew);
      const freeStep = Math.max(...crew.map((robot) => this.#loads.get(robot)?.endStep ?? 0));
      const costSteps = this.#draft.cost(job, crew);
      const endStep = Math.max(freeStep + 1, Number.isFinite(costSteps) ? Math.ceil(costSteps + waitedSteps) : 0);
      this.#draft.add(job, crew);
      for (const robot of membersOf(crew)) {
        const jobs = isLast ? Infinity : (this.#loads.get(robot)?.jobs ?? 0) + 1;
        this.#loads.set(robot, { jobs, endStep, waitedSteps });
      }
      this.#endSteps.set(job.id, endStep);
      this.awards.push({ job, crew, endStep });
    }
  }
}
