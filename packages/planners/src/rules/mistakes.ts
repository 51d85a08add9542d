import { type Action, type Plan, type Random, type Request, WAIT, WAIT_UNTIL, wait } from '@teamgraph/core';
import type { Choice } from './choose.ts';

const MISTIMED_WAIT_MAX_STEPS = 20;

function replaceAction(plans: Plan[], index: number, position: number, action: Action): void {
  const plan = plans[index] as Plan;
  plans[index] = { ...plan, actions: plan.actions.with(position, action) };
}

function mistimeWait(plans: Plan[], index: number, random: Random): void {
  const { actions } = plans[index] as Plan;
  const waits = actions.flatMap((action, position) => (action.do === WAIT || action.do === WAIT_UNTIL ? position : []));
  if (waits.length > 0)
    replaceAction(plans, index, random.pick(waits), wait(1 + random.integer(MISTIMED_WAIT_MAX_STEPS)));
}

/** Gives the robot an action that is not its type's or, if its type can do everything, one out of its turn. */
function orderTheImpossible(plans: Plan[], index: number, request: Request, random: Random): void {
  const { robot, actions } = plans[index] as Plan;
  if (actions.length === 0) return;
  const type = request.roster.robot(robot)?.type ?? '';
  const isBeyondIt = (action: Action): boolean =>
    request.actions.some(({ name, robotTypes }) => name === action.do && robotTypes?.includes(type) === false);
  const foreign = plans.flatMap((plan) => plan.actions.filter(isBeyondIt));
  replaceAction(plans, index, random.integer(actions.length), random.pick(foreign.length > 0 ? foreign : actions));
}

/**
 * The slips that models make. Each job in the new plans brings one with the chance `rate`, drawn afresh whenever the job
 * is planned again.
 */
export function withMistakes(choice: Choice, request: Request, rate: number, random: Random): Choice {
  const plans = [...choice.plans];
  const works = choice.works.filter(({ job }) => {
    const indices = plans.flatMap((plan, index) => (plan.jobs?.includes(job.id) ? index : []));
    if (indices.length === 0 || random.next() >= rate) return true;
    const slip = random.pick(['wait', 'action', 'claim']);
    if (slip === 'wait') mistimeWait(plans, random.pick(indices), random);
    if (slip === 'action') orderTheImpossible(plans, random.pick(indices), request, random);
    return slip !== 'claim';
  });
  return { ...choice, plans, works };
}
