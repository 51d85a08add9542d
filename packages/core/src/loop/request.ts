import type { DecideOptions } from '../contracts/agent.ts';
import type { Intent, Message, TeamGraphView } from '../contracts/message.ts';
import type { Observation } from '../contracts/observation.ts';
import type { Notifiable, Question, Reply, Request, Wants } from '../contracts/planner.ts';
import { malformed } from './actions.ts';
import type { Runtime } from './runtime.ts';
import type { Seat } from './seat.ts';
import { type BoardHandle, type GraphHandle, intentsIn } from './shared-spaces.ts';

function takeUnshownMessages(seat: Seat): Message[] {
  const messages: Message[] = [];
  for (const letter of seat.mailbox) {
    if (!letter.isShown) messages.push(letter.message);
    letter.isShown = true;
  }
  return messages;
}

function knownIntents(seat: Seat, observation: Observation, board?: BoardHandle, graph?: TeamGraphView): Intent[] {
  const intents = seat.ledger.standing(observation);
  if (board) intents.push(...board.space.ledger.standing(observation));
  if (graph) for (const intent of intentsIn(graph)) if (observation.job(intent.job)) intents.push(intent);
  return intents;
}

function notifiable(runtime: Runtime, seat: Seat, { graph, board, notify }: DecideOptions): Notifiable[] {
  const writers = (graph as GraphHandle)?.authors ?? (board as BoardHandle)?.space.authors ?? seat.heardFrom;
  const agents: Notifiable[] = [];
  for (const { id, isDeciding } of runtime.seatsOf(notify, seat)) {
    agents.push({ agent: id, intentKnown: !isDeciding && writers.has(id) });
  }
  return agents;
}

function wantsOf(runtime: Runtime, seat: Seat, options: DecideOptions): Wants {
  const assign = options.assign === undefined ? undefined : runtime.idsOf(options.assign, seat);
  const mayNotify = options.notify !== undefined && runtime.mail.budgetLeft(seat) > 0;
  const notify = mayNotify ? notifiable(runtime, seat, options) : undefined;
  return {
    plans: options.plans ?? true,
    message: options.message,
    assign: assign?.length ? assign : undefined,
    notify: notify?.length ? notify : undefined,
  };
}

function checkPlans(runtime: Runtime, observation: Observation, { decision }: Reply): readonly string[] {
  if (!runtime.loop.precheck || !decision?.plans) return [];
  const plans = decision.plans.map((plan) => runtime.cutToLength(plan));
  const problems = plans.flatMap(({ robot, actions }) =>
    actions.flatMap((action) => {
      const problem = malformed(action, runtime.actions, runtime.episode.task.briefing);
      return problem ? `${robot}: ${problem}` : [];
    }),
  );
  return problems.length > 0 ? problems : (observation.dryRun?.(plans) ?? []);
}

function checkAnswer(question: Question, { answer }: Reply): readonly string[] {
  const parsed = question.schema.safeParse(answer);
  if (parsed.success) return question.check?.(parsed.data) ?? [];
  return parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'answer'}: ${message}`);
}

/** A snapshot of what the agent knows now. What it shows as new is shown only this once. */
export function buildRequest(runtime: Runtime, seat: Seat, options: DecideOptions, question?: Question): Request {
  const observation = runtime.observe(seat);
  const graph = options.graph?.view();
  const { sections } = options;
  const { failures, changes, refusals } = seat.unshown;
  seat.unshown = { failures: [], changes: [], refusals: [] };
  const request: Request = {
    agent: seat.id,
    step: runtime.step,
    seconds: runtime.seconds,
    causes: seat.news.causes,
    briefing: runtime.episode.task.briefing,
    actions: (question && options.actions) ?? runtime.actions,
    loop: runtime.loop,
    roster: runtime.roster,
    robots: seat.robotStates(),
    observation,
    focus: options.focus,
    messages: takeUnshownMessages(seat),
    changes,
    failures,
    refusals,
    operator: runtime.operator.slice(),
    intents: knownIntents(seat, observation, options.board as BoardHandle, graph),
    reports: seat.reports.size > 0 ? Array.from(seat.reports.values()) : [],
    graph,
    posts: options.board?.posts.slice(),
    instruction: options.instruction,
    sections: typeof sections === 'function' ? sections : () => sections ?? [],
    wants: question ? { plans: false } : wantsOf(runtime, seat, options),
    question,
    feedback: [],
    check: (reply) => (question ? checkAnswer(question, reply) : checkPlans(runtime, observation, reply)),
  };
  options.onRequest?.(request);
  return request;
}
