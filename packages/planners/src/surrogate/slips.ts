import {
  type Action,
  canTakePlan,
  type Decision,
  type Intent,
  type Job,
  type JobOrder,
  type Plan,
  type Random,
  type Request,
  type Robot,
  WAIT,
} from '@teamgraph/core';
import { randomGeometric } from 'd3-random';
import { decideByRules } from '../rules/rule-planner.ts';
import {
  actionsOf,
  canSpeak,
  isUnfit,
  jobsLeftAlone,
  longestWait,
  type Move,
  movesOf,
  overlooking,
  robotsPlannedFor,
  statementsIn,
  thousandsOfCharactersShown,
  withBlurredCosts,
  wrongFormsOf,
} from './occasions.ts';
import { chanceOver, type FullProfile } from './profile.ts';

/** One decision of the rules, with a profile's slips. */
class SlippingDecision {
  readonly #request: Request;
  readonly #profile: FullProfile;
  readonly #random: Random;
  readonly #robots: readonly Robot[];

  constructor(request: Request, profile: FullProfile, random: Random) {
    this.#request = request;
    this.#profile = profile;
    this.#random = random;
    this.#robots = robotsPlannedFor(request);
  }

  decide(): Decision {
    const decision = decideByRules(this.#asRead(), { restate: (intents) => this.#restate(intents) });
    if (decision.jobs) return { ...decision, jobs: decision.jobs.map((order) => this.#reorder(order)) };
    if (!decision.plans) return decision;
    return { ...decision, plans: this.#handAround(decision.plans).map((plan) => this.#miswrite(plan)) };
  }

  #happens(rate: number, occasions = 1): boolean {
    return rate > 0 && this.#random.next() < chanceOver(occasions, rate);
  }

  #asRead(): Request {
    const { overlook, randomChoice } = this.#profile;
    const statements = overlook > 0 ? statementsIn(this.#request) : [];
    const length = statements.length > 0 ? thousandsOfCharactersShown(this.#request) : 0;
    const read = overlooking(this.#request, statements.filter(() => this.#happens(overlook, length)).flat());
    return this.#happens(randomChoice) ? withBlurredCosts(read, this.#random) : read;
  }

  /** If the job is misassigned, who gets it: an unfit robot or, where there is none, a busy one. */
  #wrongRobotFor(job: Job | undefined, among: readonly Robot[]): Robot | undefined {
    if (!job || !this.#happens(this.#profile.misassign, this.#robots.length)) return undefined;
    const { robots, intents } = this.#request;
    const isBusy = ({ id }: Robot): boolean =>
      robots.some((robot) => robot.id === id && robot.actions.length > 0 && !robot.jobs.includes(job.id)) ||
      intents.some((intent) => intent.job !== job.id && intent.robots?.includes(id));
    const wrong = [among.filter((robot) => isUnfit(robot, job)), among.filter(isBusy)].find(({ length }) => length > 0);
    return wrong && this.#random.pick(wrong);
  }

  #restate(intents: readonly Intent[]): Intent[] {
    const { agent, observation, roster } = this.#request;
    const stated = intents.map((intent) => {
      const isCrewed = intent.kind === 'assign' && intent.robots !== undefined;
      const wrong = isCrewed ? this.#wrongRobotFor(observation.job(intent.job), this.#robots) : undefined;
      return wrong ? { ...intent, agent: roster.teams[wrong.team]?.agent ?? agent, robots: [wrong.id] } : intent;
    });
    if (!canSpeak(this.#request) || !this.#happens(this.#profile.falseClaim, this.#robots.length)) return stated;
    const free = jobsLeftAlone(
      this.#request,
      intents.map(({ job }) => job),
    );
    return free.length > 0 ? [...stated, { kind: 'claim', job: this.#random.pick(free).id, agent }] : stated;
  }

  #reorder(order: JobOrder): JobOrder {
    const { observation, robots } = this.#request;
    const others = robots.filter((robot) => canTakePlan(robot) && !order.crew.includes(robot.id));
    const wrong = this.#wrongRobotFor(observation.job(order.job), others);
    return wrong ? { ...order, crew: order.crew.with(order.crew.findIndex(Boolean), wrong.id) } : order;
  }

  /** A misassigned crew's first plan goes to the wrong robot, as far as that has the actions. */
  #handAround(planned: readonly Plan[]): readonly Plan[] {
    const { observation, robots } = this.#request;
    let plans = planned;
    for (const job of new Set(planned.flatMap(({ jobs = [] }) => jobs.slice(0, 1)))) {
      const hasWork = ({ id }: Robot): boolean => plans.some(({ robot, jobs }) => robot === id && jobs?.length);
      const wrong = this.#wrongRobotFor(
        observation.job(job),
        robots.filter((robot) => canTakePlan(robot) && !hasWork(robot)),
      );
      const moved = plans.find(({ jobs }) => jobs?.[0] === job);
      if (!wrong || !moved) continue;
      const actions = moved.actions.filter((action) => this.#isOfferedTo(wrong, action));
      plans = [
        ...plans.filter((plan) => plan !== moved && plan.robot !== wrong.id),
        { ...moved, robot: wrong.id, actions },
      ];
    }
    return plans;
  }

  #isOfferedTo({ id, type }: Robot, action: Action): boolean {
    const { actions, observation, focus } = this.#request;
    const { robotTypes, arguments: given = {} } = actions.find(({ name }) => name === action.do) ?? {};
    const isNameable = ([name, { kind }]: [string, { kind: string }]): boolean =>
      kind !== 'id' || observation.choices?.(id, action.do, name, focus).includes(String(action[name])) !== false;
    return robotTypes?.includes(type) !== false && (action.do === WAIT || Object.entries(given).every(isNameable));
  }

  #miswrite(plan: Plan): Plan {
    const moves = movesOf(plan.actions);
    const written = moves.map((move) => ({
      waitSteps: this.#waitFor(move),
      action: this.#actionFor(move, plan.robot),
    }));
    if (
      written.every(({ waitSteps, action }, at) => waitSteps === moves[at]?.waitSteps && action === moves[at]?.action)
    )
      return plan;
    const actions = actionsOf(written);
    const { planLength } = this.#request.loop;
    return { ...plan, actions: planLength === 'unlimited' ? actions : actions.slice(0, planLength) };
  }

  #waitFor({ waitSteps }: Move): number {
    const { cutWait, padWait, padSteps } = this.#profile;
    if (waitSteps > 0 && this.#happens(cutWait)) return this.#random.integer(waitSteps);
    if (!this.#happens(padWait)) return waitSteps;
    const padded = waitSteps + randomGeometric.source(this.#random.next)(1 / padSteps)();
    return Math.max(waitSteps, Math.min(padded, longestWait(this.#request)));
  }

  #actionFor({ action }: Move, robot: string): Action | undefined {
    if (!action || !this.#happens(this.#profile.wrongAction)) return action;
    const forms = wrongFormsOf(action, robot, this.#request);
    return forms.length > 0 ? this.#random.pick(forms) : action;
  }
}

export function decideWithSlips(request: Request, profile: FullProfile, random: Random): Decision {
  return new SlippingDecision(request, profile, random).decide();
}

/** A pattern's own question is answered by its rule. Of the faults that a check finds, some go unnoticed. */
export function answerWithSlips(request: Request, profile: FullProfile, random: Random): unknown {
  const { question } = request;
  if (!question?.review) return question?.rule(request, random, chanceOver(request.robots.length, profile.misassign));
  const answer = question.rule(request, random) as { readonly objections: readonly string[] };
  return { ...answer, objections: answer.objections.filter(() => random.next() < profile.catchSlip) };
}
