// Slips in a model's written plans, found beside what the world's draft writes for the same jobs and crews.
import {
  type Crew,
  canFill,
  formatAction,
  type Job,
  type Plan,
  plansForJobs,
  type Random,
  type Request,
  type RobotId,
  WAIT,
} from '@teamgraph/core';
import { mean, sum } from 'simple-statistics';
import { type Trial, trial } from './likelihood.ts';
import { actionsOf, longestWait, type Move, movesOf, wrongFormsOf } from './occasions.ts';

const WRONG_FORMS_TRIED = 4;

export type PlanEvidence = Record<'wrongAction' | 'padWait' | 'padEnd' | 'cutWait', Trial[]>;

/** The plans' robots in the job's roles, if they fill them exactly. */
function crewOf(job: Job, robots: readonly RobotId[], { roster }: Request): Crew | undefined {
  const left = [...robots];
  const crew = job.roles.map((role) => {
    const at = left.findIndex((id) => canFill(roster.robot(id) ?? { type: '' }, role));
    return at < 0 ? null : (left.splice(at, 1)[0] ?? null);
  });
  return left.length === 0 && !crew.includes(null) ? crew : undefined;
}

/** Uncut plans for the same jobs. A crew that has lately failed may rightly hold back, and is left out. */
function draftedPlans(plans: readonly Plan[], request: Request): Plan[] {
  const hasLatelyFailed = (id: RobotId): boolean =>
    request.robots.some(
      (robot) =>
        robot.id === id &&
        robot.failures.length > 1 &&
        request.step - (robot.failures.at(-2)?.step ?? 0) < request.briefing.idleSteps,
    );
  const orders = [...new Set(plans.flatMap(({ jobs = [] }) => jobs))].flatMap((id) => {
    const job = request.observation.job(id);
    const robots = plans.filter(({ jobs }) => jobs?.includes(id)).map(({ robot }) => robot);
    const crew = job && !robots.some(hasLatelyFailed) ? crewOf(job, robots, request) : undefined;
    return crew ? [{ job: id, crew }] : [];
  });
  return plansForJobs({ ...request, loop: { ...request.loop, planLength: 'unlimited' } }, orders);
}

const textOf = ({ action }: Move): string | undefined => action && formatAction(action);

/** The drafted plan as far as the written one goes, with the written actions in place of its own. */
function retimed(written: Plan, drafted: Plan): Plan | undefined {
  const actions = written.actions.filter((action) => action.do !== WAIT);
  const moves = movesOf(drafted.actions);
  if (actions.some((action, at) => action.do !== moves[at]?.action?.do)) return undefined;
  return {
    ...written,
    actions: actionsOf(actions.map((action, at) => ({ waitSteps: moves[at]?.waitSteps ?? 0, action }))),
  };
}

/**
 * A model may well find another way than the draft's, so only a crew's plans that fail a dry run hold a wrong action.
 * They get the draft's waits, to keep bad timing out of it. Each action counts by how often a wrong target there fails.
 */
function wrongActionTrial(
  pairs: readonly [written: Plan, drafted: Plan][],
  request: Request,
  random: Random,
): Trial | undefined {
  const fails = (plans: readonly Plan[]): boolean => (request.observation.dryRun?.(plans).length ?? 0) > 0;
  const right = pairs.map(([written, drafted]) => {
    const count = written.actions.filter((action) => action.do !== WAIT).length;
    return { ...drafted, actions: actionsOf(movesOf(drafted.actions).slice(0, count)) };
  });
  if (fails(right)) return undefined;
  const exposures = right.flatMap((plan, index) =>
    plan.actions.flatMap((action, at) => {
      const forms = random.shuffle(wrongFormsOf(action, plan.robot, request)).slice(0, WRONG_FORMS_TRIED);
      const outcomes = forms.map((form) =>
        Number(fails(right.with(index, { ...plan, actions: plan.actions.with(at, form) }))),
      );
      return forms.length > 0 ? mean(outcomes) : [];
    }),
  );
  if (sum(exposures) === 0) return undefined;
  const isWrong =
    fails(pairs.map(([written]) => written)) &&
    fails(pairs.map(([written, drafted]) => retimed(written, drafted) ?? written));
  return trial(isWrong, (rate) => 1 - exposures.reduce((spared, exposure) => spared * (1 - rate * exposure), 1));
}

function addWait(evidence: PlanEvidence, written: Move, drafted: Move, longest: number): void {
  const extra = written.waitSteps - drafted.waitSteps;
  if (drafted.waitSteps > 0) evidence.cutWait.push(trial(extra < 0));
  if (extra >= 0) evidence.padWait.push(trial(extra > 0));
  // Each step of padding is a chance for it to end. One that reaches the longest wait might have gone on.
  if (extra > 0) evidence.padEnd.push({ ...trial(written.waitSteps < longest), misses: extra - 1 });
}

export function addPlanEvidence(
  evidence: PlanEvidence,
  plans: readonly Plan[],
  request: Request,
  random: Random,
): void {
  const crews = new Map<string, [written: Plan, drafted: Plan][]>();
  for (const draft of draftedPlans(plans, request)) {
    const plan = plans.find(({ robot, jobs }) => robot === draft.robot && jobs?.join() === draft.jobs?.join());
    if (!plan) continue;
    const crew = String(draft.jobs?.[0]);
    crews.set(crew, [...(crews.get(crew) ?? []), [plan, draft]]);
    const drafted = movesOf(draft.actions);
    for (const [at, move] of movesOf(plan.actions).entries()) {
      const counterpart = drafted[at];
      if (counterpart) addWait(evidence, move, counterpart, longestWait(request));
      // Once the plan has gone another way, the draft's waits say nothing of what it needs.
      if (!counterpart || textOf(move) !== textOf(counterpart)) break;
    }
  }
  evidence.wrongAction.push(...[...crews.values()].flatMap((pairs) => wrongActionTrial(pairs, request, random) ?? []));
}
