import type { Leg } from './legs.ts';
import type { Members } from './staffing.ts';
import type { Timings } from './timings.ts';

/** Every leg's place in one order, which each robot follows, and every leg's crew. */
export interface Schedule {
  readonly order: number[];
  readonly crews: Members[];
}

/** What a lost job weighs, in steps: more than any saving in time. */
const LOST_JOB_STEPS = 1e6;

/** The search gains much from seeing every robot's end, and not only the last one's. */
const MEAN_END_WEIGHT = 0.5;

export interface Verdict {
  /** When the last robot is done, with the weight of the lost jobs. The lowest wins. */
  readonly steps: number;
  /** The same, smoothed for the search to follow. */
  readonly score: number;
}

export interface Outlook {
  readonly step: number;
  /** Whether more work is likely to come, so that every job should end early and not only the last. */
  readonly expectsMore: boolean;
  /** Whether robots set out for the mission's end only once all work is done, since nobody sends them earlier. */
  readonly closesTogether?: boolean;
}

export function verdictOf(
  { expectsMore }: Outlook,
  lostJobs: number,
  lastEnd: number,
  meanRobotEnd: number,
  meanLegEnd: number,
): Verdict {
  const steps = lostJobs * LOST_JOB_STEPS + (expectsMore ? lastEnd / 4 + meanLegEnd : lastEnd);
  return { steps, score: steps + MEAN_END_WEIGHT * meanRobotEnd };
}

/** The latest end of the leg at which none of its jobs is late, if they take equally long. */
function latestEnd({ jobs }: Leg, step: number, legSteps: number): number {
  const spare = (index: number): number => ((jobs.length - 1 - index) / jobs.length) * legSteps;
  return Math.min(...jobs.map(({ deadlineStep = Infinity }, index) => deadlineStep - step + spare(index)));
}

/** Plays schedules on the tables. The search spends its time here, hence the typed arrays and plain loops. */
export class Forecast {
  readonly #legs: readonly Leg[];
  readonly #timings: Timings;
  readonly #outlook: Outlook;
  readonly #latestEnds: Float64Array;
  readonly #legEnds: Float64Array;
  readonly #robotEnds: Float64Array;
  readonly #lastLegs: Int32Array;
  /** The least that each leg takes, on average. It sets the scale of the search's temperature. */
  readonly meanLegSteps: number;

  constructor(legs: readonly Leg[], timings: Timings, outlook: Outlook) {
    const legSteps = legs.map((_, leg) => Math.min(...timings.first.map((row) => row[leg] as number)));
    this.#legs = legs;
    this.#timings = timings;
    this.#outlook = outlook;
    this.#latestEnds = Float64Array.from(legs, (leg, index) => latestEnd(leg, outlook.step, legSteps[index] as number));
    this.#legEnds = new Float64Array(legs.length);
    this.#robotEnds = new Float64Array(timings.first.length);
    this.#lastLegs = new Int32Array(timings.first.length);
    this.meanLegSteps = legSteps.reduce((sum, steps) => sum + steps, 0) / legs.length;
  }

  restart(): void {
    this.#lastLegs.fill(-1);
  }

  /** When the leg would end if it were played next and waited for this robot alone. */
  endWith(robot: number, leg: number, readyStep = 0): number {
    const { first, ofType, lastAction } = this.#timings;
    const last = this.#lastLegs[robot] as number;
    const free = last < 0 ? 0 : (this.#robotEnds[robot] as number);
    const steps = last < 0 ? first[robot]?.[leg] : ofType[robot]?.between[last * this.#legs.length + leg];
    if (lastAction) return Math.max(free + (steps as number), readyStep + (lastAction[leg] as number));
    return Math.max(free, readyStep) + (steps as number);
  }

  /** Plays the leg next and gives its end. One that would be late is left out, and ends never. */
  play(leg: number, crew: Members): number {
    const { after } = this.#legs[leg] as Leg;
    let readyStep = 0;
    for (let at = 0; at < after.length; at++)
      readyStep = Math.max(readyStep, this.#legEnds[after[at] as number] as number);
    let endStep = 0;
    for (let at = 0; at < crew.length; at++)
      endStep = Math.max(endStep, this.endWith(crew[at] as number, leg, readyStep));
    if (endStep > (this.#latestEnds[leg] as number)) endStep = Infinity;
    this.#legEnds[leg] = endStep;
    if (endStep === Infinity) return endStep;
    for (let at = 0; at < crew.length; at++) {
      this.#robotEnds[crew[at] as number] = endStep;
      this.#lastLegs[crew[at] as number] = leg;
    }
    return endStep;
  }

  judge({ order, crews }: Schedule): Verdict {
    const { ofType, busyUntil, unusedClosing } = this.#timings;
    this.restart();
    let lostJobs = 0;
    let legEnds = 0;
    for (let at = 0; at < order.length; at++) {
      const leg = order[at] as number;
      const endStep = this.play(leg, crews[leg] as Members);
      if (endStep === Infinity) lostJobs += (this.#legs[leg] as Leg).jobs.length;
      else legEnds += endStep;
    }
    const { closesTogether } = this.#outlook;
    let lastEnd = 0;
    let longestClosing = 0;
    let robotEnds = 0;
    for (let robot = 0; robot < busyUntil.length; robot++) {
      const last = this.#lastLegs[robot] as number;
      const freeStep = (last < 0 ? busyUntil[robot] : this.#robotEnds[robot]) as number;
      const closing = (last < 0 ? unusedClosing[robot] : ofType[robot]?.closing[last]) as number;
      if (closesTogether) longestClosing = Math.max(longestClosing, closing);
      lastEnd = Math.max(lastEnd, closesTogether ? freeStep : freeStep + closing);
      robotEnds += freeStep + closing;
    }
    lastEnd += longestClosing;
    return verdictOf(this.#outlook, lostJobs, lastEnd, robotEnds / busyUntil.length, legEnds / order.length);
  }
}
