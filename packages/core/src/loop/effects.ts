import type { Plan } from '../contracts/action.ts';
import type { Decided, DecideOptions } from '../contracts/agent.ts';
import type { MessageContent } from '../contracts/message.ts';
import type { RobotReport } from '../contracts/observation.ts';
import type { Decision, Outcome, Request } from '../contracts/planner.ts';
import type { Runtime } from './runtime.ts';
import { pushRecent, type Seat } from './seat.ts';
import type { GraphHandle } from './shared-spaces.ts';

function notify(runtime: Runtime, seat: Seat, options: DecideOptions, wanted: readonly string[]): void {
  const ids = new Set(wanted);
  const recipients: Seat[] = [];
  for (const allowed of runtime.seatsOf(options.notify, seat)) if (ids.delete(allowed.id)) recipients.push(allowed);
  if (ids.size > 0) runtime.refuse(seat, 'NOT_NOTIFIABLE', `${seat.id} may not notify ${[...ids].join(', ')}.`);
  runtime.mail.notify(seat, recipients);
}

function ownPlans(runtime: Runtime, seat: Seat, plans: readonly Plan[]): Plan[] {
  const own: Plan[] = [];
  for (const plan of plans) {
    if (runtime.robots.get(plan.robot)?.seat === seat) own.push(plan);
    else runtime.refuse(seat, 'NOT_YOUR_ROBOT', `${seat.id} does not plan for ${plan.robot}.`);
  }
  return own;
}

function messageOf({ message }: Decision, { robots, observation }: Request): MessageContent | undefined {
  if (!message) return undefined;
  const reports: RobotReport[] = [];
  for (const { id, broken } of robots) {
    const report = observation.robot(id);
    if (broken) reports.push({ id, place: report?.place ?? '', broken });
    else if (report !== undefined) reports.push(report);
  }
  return { text: message.text, intents: message.intents ?? [], reports };
}

/** Applies a decision at the end of its call: graph calls and post, then the notification. The plans come last. */
export function applyDecision(
  runtime: Runtime,
  seat: Seat,
  options: DecideOptions,
  request: Request,
  { decision, invalid }: Outcome,
): Decided {
  if (invalid) pushRecent(seat.unshown.refusals, `Your last reply was not used: ${invalid.join(' ')}`);
  if (!decision || seat.isSilent) return { plans: [] };
  const { graphCalls, post } = decision;
  if (graphCalls?.length) (options.graph as GraphHandle | undefined)?.applyDecided(graphCalls, request.intents);
  if (post) options.board?.post(post.text, post.intents);
  if (decision.notify?.length) notify(runtime, seat, options, decision.notify);
  return {
    plans: request.wants.plans ? ownPlans(runtime, seat, decision.plans ?? []) : [],
    message: options.message === undefined ? undefined : messageOf(decision, request),
  };
}
