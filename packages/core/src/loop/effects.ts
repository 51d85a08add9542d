import type { Plan } from '../contracts/action.ts';
import type { Decided, DecideOptions } from '../contracts/agent.ts';
import type { MessageContent } from '../contracts/message.ts';
import type { Decision, Outcome, Request } from '../contracts/planner.ts';
import type { Runtime } from './runtime.ts';
import { pushRecent, type Seat } from './seat.ts';
import type { GraphHandle } from './shared-spaces.ts';

function notify(runtime: Runtime, seat: Seat, options: DecideOptions, wanted: readonly string[]): void {
  const allowed = runtime.seatsOf(options.notify, seat);
  const ids = new Set(wanted);
  const recipients = allowed.filter(({ id }) => ids.delete(id));
  if (ids.size > 0) runtime.refuse(seat, 'NOT_NOTIFIABLE', `${seat.id} may not notify ${[...ids].join(', ')}.`);
  runtime.mail.notify(seat, recipients);
}

function ownPlans(runtime: Runtime, seat: Seat, plans: readonly Plan[]): Plan[] {
  return plans.filter(({ robot }) => {
    const isOwn = runtime.robots.get(robot)?.seat === seat;
    if (!isOwn) runtime.refuse(seat, 'NOT_YOUR_ROBOT', `${seat.id} does not plan for ${robot}.`);
    return isOwn;
  });
}

function messageOf({ message }: Decision, { robots, observation }: Request): MessageContent | undefined {
  if (!message) return undefined;
  const reports = robots
    .map(({ id, broken }) =>
      broken ? { id, place: observation.robot(id)?.place ?? '', broken } : observation.robot(id),
    )
    .filter((report) => report !== undefined);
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
