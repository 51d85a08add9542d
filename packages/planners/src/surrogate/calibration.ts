import {
  createRandom,
  type Decision,
  type Intent,
  type JobId,
  type ModelCall,
  type Outcome,
  type Request,
  type Robot,
} from '@teamgraph/core';
import { mean } from 'simple-statistics';
import { Prompter } from '../prompt/prompter.ts';
import { decideByRules } from '../rules/rule-planner.ts';
import { promptTokens, type TokenCounter } from '../token-counts.ts';
import { measureLatency } from './latency-fit.ts';
import { estimateRate, type Measurement, type Trial, trial } from './likelihood.ts';
import {
  canSpeak,
  isUnfit,
  jobsLeftAlone,
  overlooking,
  robotsPlannedFor,
  statementsIn,
  thingsOfJobs,
  thousandsOfCharactersShown,
  withBlurredCosts,
} from './occasions.ts';
import { addPlanEvidence } from './plan-evidence.ts';
import { thousandsOfTokens } from './planner.ts';
import { chanceOver } from './profile.ts';

/** With fewer occasions than this, an interval says next to nothing. */
const LEAST_OCCASIONS = 10;
const LEAST_PADDED_WAITS = 5;
/** How often a choice is made again with blurred costs, to see how likely it is to come out otherwise. */
const BLURRED_CHOICES = 12;

/** What each rate is measured on, for saying why one could not be. */
const OCCASIONS = {
  overlook: 'claims or assignments that changed what the agent should do',
  misassign: 'jobs that could have gone to an unfit robot',
  falseClaim: 'statements made while some job was free',
  wrongAction: 'plans that a dry run can judge',
  padWait: 'written actions',
  cutWait: 'timed waits that a plan needed',
  invalidReply: 'calls',
  randomChoice: 'choices among jobs of nearly equal cost',
  catchSlip: 'faulty plans that it was asked to check',
} as const;
type Rate = keyof typeof OCCASIONS;

export interface Measurements {
  /** By the key of a profile, such as `overlook` or `latency.sigma`. */
  readonly measured: Readonly<Record<string, Measurement>>;
  /** The keys that the traces cannot determine, each with the reason. */
  readonly undetermined: Readonly<Record<string, string>>;
}

function jobsOf({ jobs = [], plans = [] }: Decision): JobId[] {
  return [...new Set([...jobs.map(({ job }) => job), ...plans.flatMap((plan) => plan.jobs ?? [])])].sort();
}

/** Its new jobs, and those of robots that it leaves to carry on. */
function workOf(decision: Decision, { robots }: Request): JobId[] {
  const { jobs = [], plans = [] } = decision;
  const isLeftAlone = (id: string): boolean =>
    !plans.some(({ robot }) => robot === id) && !jobs.some(({ crew }) => crew.includes(id));
  const ongoing = robots
    .filter(({ id, actions }) => actions.length > 0 && isLeftAlone(id))
    .flatMap((robot) => robot.jobs);
  return [...new Set([...jobsOf(decision), ...ongoing])].sort();
}

function intentsOf({ message, post, graphCalls = [] }: Decision): Intent[] {
  const states = graphCalls.flatMap((call) =>
    'parts' in call ? call.parts.map(({ state }) => state) : 'state' in call ? call.state : [],
  );
  return [message, post, ...states.map((state) => state?.data)].flatMap((said) => said?.intents ?? []);
}

/** Measures a model's slips, by setting each of its replies beside what the rules make of the same request. */
export class Calibration {
  readonly #trials: Record<Rate | 'padEnd', Trial[]> = {
    overlook: [],
    misassign: [],
    falseClaim: [],
    wrongAction: [],
    padWait: [],
    padEnd: [],
    cutWait: [],
    invalidReply: [],
    randomChoice: [],
    catchSlip: [],
  };
  readonly #timedCalls: ModelCall[] = [];
  readonly #prompter = new Prompter();
  readonly #random = createRandom(0, 'calibration');
  readonly #count: TokenCounter;
  /** Whether an overlooked claim shows depends on this too, so it is estimated first. */
  #randomChoiceRate = 0;

  constructor(count: TokenCounter) {
    this.#count = count;
  }

  add(request: Request, { decision, answer, calls = [] }: Outcome): void {
    this.#addCalls(request, calls);
    if (request.question?.review && answer !== undefined) this.#addCheck(request, answer);
    if (!decision) return;
    this.#addAssignments(request, decision);
    if (!request.wants.plans) return;
    this.#addChoice(request, workOf(decision, request));
    this.#addClaims(request, decision);
    if (!decision.jobs) addPlanEvidence(this.#trials, decision.plans ?? [], request, this.#random);
  }

  measurements(): Measurements {
    this.#randomChoiceRate = estimateRate(this.#trials.randomChoice).value;
    const measured: Record<string, Measurement> = {};
    const undetermined: Record<string, string> = {};
    const tooFew = (count: number, things: string): string => `too few ${things} (${count})`;
    for (const [rate, things] of Object.entries(OCCASIONS)) {
      const estimate = estimateRate(this.#trials[rate as Rate]);
      if (estimate.occasions >= LEAST_OCCASIONS) measured[rate] = estimate;
      else undetermined[rate] = tooFew(estimate.occasions, things);
    }
    const padded = this.#trials.padEnd.filter(({ hits }) => hits > 0).length;
    const { value, low, high } = estimateRate(this.#trials.padEnd);
    if (padded >= LEAST_PADDED_WAITS)
      measured.padSteps = { value: 1 / value, low: 1 / high, high: 1 / low, occasions: padded };
    else undetermined.padSteps = tooFew(padded, 'padded waits');
    if (this.#timedCalls.length >= LEAST_OCCASIONS) {
      for (const [key, term] of Object.entries(measureLatency(this.#timedCalls))) measured[`latency.${key}`] = term;
    } else undetermined.latency = tooFew(this.#timedCalls.length, 'calls with a time and the server’s token counts');
    return { measured, undetermined };
  }

  /** Tokens are counted as the surrogate counts them, since each server has a tokenizer of its own. */
  #addCalls(request: Request, calls: readonly ModelCall[]): void {
    const inputTokens = promptTokens(this.#prompter.prompt(request), this.#count);
    const sizes = calls.map(({ record, outputTokens }) => {
      const { reply } = (record ?? {}) as { reply?: string };
      return { inputTokens, outputTokens: reply === undefined ? outputTokens : this.#count(reply) };
    });
    for (const [at, size] of sizes.entries()) {
      const call = calls[at] as ModelCall;
      this.#trials.invalidReply.push(
        trial(call.refusedBy === 'schema', (rate) => chanceOver(thousandsOfTokens(size), rate)),
      );
      if (call.measuredSeconds !== undefined && call.outputTokens !== null)
        this.#timedCalls.push({ ...size, measuredSeconds: call.measuredSeconds });
    }
  }

  #addCheck(request: Request, answer: unknown): void {
    const countIn = (found: unknown): number => (found as { objections?: unknown[] }).objections?.length ?? 0;
    const faults = countIn(request.question?.rule(request, this.#random));
    if (faults > 0) this.#trials.catchSlip.push(trial(countIn(answer) > 0, (rate) => chanceOver(faults, rate)));
  }

  #addAssignments(request: Request, decision: Decision): void {
    const { observation, roster, robots } = request;
    const group = robotsPlannedFor(request);
    const judge = (id: JobId, named: readonly (string | null)[], others: readonly Robot[]): void => {
      const job = observation.job(id);
      if (!job) return;
      const isWrong = named.flatMap((robot) => roster.robot(robot ?? '') ?? []).some((robot) => isUnfit(robot, job));
      if (isWrong || others.some((robot) => isUnfit(robot, job))) {
        this.#trials.misassign.push(trial(isWrong, (rate) => chanceOver(group.length, rate)));
      }
    };
    for (const { kind, job, robots: named } of intentsOf(decision))
      if (kind === 'assign' && named) judge(job, named, group);
    const { jobs = [], plans = [] } = decision;
    for (const { job, crew } of jobs) judge(job, crew, robots);
    const idle = robots.filter(({ id }) => !plans.some((plan) => plan.robot === id && plan.jobs?.length));
    for (const job of new Set(plans.flatMap((plan) => plan.jobs?.slice(0, 1) ?? []))) {
      judge(
        job,
        plans.filter((plan) => plan.jobs?.[0] === job).map(({ robot }) => robot),
        idle,
      );
    }
  }

  #addClaims(request: Request, decision: Decision): void {
    const intents = intentsOf(decision);
    const assigned = intents.filter(({ kind }) => kind === 'assign').map(({ job }) => job);
    const free = canSpeak(request) ? jobsLeftAlone(request, [...jobsOf(decision), ...assigned]) : [];
    const isFalse = ({ kind, job }: Intent): boolean => kind === 'claim' && free.some(({ id }) => id === job);
    const robots = robotsPlannedFor(request).length;
    if (free.length > 0) this.#trials.falseClaim.push(trial(intents.some(isFalse), (rate) => chanceOver(robots, rate)));
  }

  /** A slip in reading or choosing can be seen only where the rules would have taken other jobs for it. */
  #addChoice(shown: Request, taken: readonly JobId[]): void {
    const request = { ...shown, graph: undefined };
    const choose = (read: Request): JobId[] => workOf(decideByRules(read), read);
    const chooseBlurred = (read: Request): JobId[][] =>
      Array.from({ length: BLURRED_CHOICES }, () => choose(withBlurredCosts(read, this.#random)));
    const right = choose(request);
    const statements = statementsIn(request);
    const length = thousandsOfCharactersShown(shown);
    let doesReadingMatter = choose(overlooking(request, statements.flat())).join() !== right.join();
    for (const statement of statements) {
      // Whether a word on a later job binds now is a matter of opinion.
      const ready = statement.map(({ job }) => job).filter((job) => request.observation.job(job)?.after.length === 0);
      const things = thingsOfJobs(request, ready);
      const touches = (jobs: readonly JobId[]): boolean =>
        [...thingsOfJobs(request, jobs)].some((thing) => things.has(thing));
      const shows = (jobs: readonly JobId[]): number => Number(touches(jobs) !== touches(right));
      const misread = overlooking(request, statement);
      const [plainly, atRandom] = [shows(choose(misread)), mean(chooseBlurred(misread).map(shows))];
      doesReadingMatter ||= plainly + atRandom > 0;
      if (plainly === 0) continue;
      const visible = (): number => 1 - this.#randomChoiceRate * (1 - atRandom);
      this.#trials.overlook.push(trial(shows(taken) > 0, (rate) => visible() * chanceOver(length, rate)));
    }
    if (doesReadingMatter) return;
    const differing = mean(chooseBlurred(request).map((jobs) => Number(jobs.join() !== right.join())));
    if (differing > 0) this.#trials.randomChoice.push(trial(taken.join() !== right.join(), (rate) => rate * differing));
  }
}
