import type { Plan } from '../../contracts/action.ts';
import type { DecideOptions, Recipients } from '../../contracts/agent.ts';
import { type Intent, isSameIntent, type Message, type TeamGraphView } from '../../contracts/message.ts';
import type { Observation } from '../../contracts/observation.ts';
import type { Question, Reply, Request, Wants } from '../../contracts/planner.ts';
import { mapped } from '../../mapped.ts';
import { type RequestData, requestData } from '../../request-data.ts';
import { type AgentState, idsOf } from '../agents/agent-state.ts';
import type { Agents } from '../agents/agents.ts';
import { seemsDeciding } from '../agents/peers.ts';
import type { Context } from '../context.ts';
import type { Knowledge } from '../knowledge.ts';
import type { Mail } from '../network/mail.ts';
import type { Network } from '../network/network.ts';
import { cutToLength, malformed } from '../robots/actions.ts';
import type { BoardHandle } from '../stores/board.ts';
import { type GraphHandle, intentsIn } from '../stores/graph.ts';
import { asOneTeam, viewOf } from './joint.ts';
import { snapshotOf } from './snapshot.ts';

/** A request, with what the loop needs to know while a planner has it. */
export interface Asking {
  readonly request: Request;
  /** Whether it stays the same whatever else happens, so that the clock may run on before the reply has come. */
  readonly holdsStill: boolean;
  /** Call when the reply is refused. The result gives the next attempt, once its time has come. */
  again(feedback: readonly string[]): () => Asking;
}

export interface RequestParts {
  readonly agents: Agents;
  readonly knowledge: Knowledge;
  readonly network: Pick<Network, 'conditions'>;
  readonly mail: Pick<Mail, 'budgetLeft'>;
}

/** The graph or board that a decision is shown. */
export function storeIn({ graph, board }: DecideOptions): GraphHandle | BoardHandle | undefined {
  return (graph ?? board) as GraphHandle | BoardHandle | undefined;
}

function takeUnshownMessages({ inbox }: AgentState): Message[] {
  if (inbox.length === 0) return [];
  const unshown = inbox.filter(({ isShown, isHidden }) => !isShown && !isHidden);
  for (const item of unshown) item.isShown = true;
  return mapped(unshown, ({ message }) => message);
}

function knownIntents(
  agent: AgentState,
  observation: Observation,
  board?: BoardHandle,
  graph?: TeamGraphView,
): Intent[] {
  const intents = agent.claims.standing(observation);
  if (board) intents.push(...board.standing(observation));
  if (graph) for (const intent of intentsIn(graph)) if (observation.job(intent.job)) intents.push(intent);
  return intents;
}

function standingOrders({ orders }: AgentState, shown: readonly Message[], known: readonly Intent[]): Message[] {
  const stands = (intent: Intent): boolean =>
    intent.kind === 'assign' && known.some((other) => isSameIntent(intent, other));
  if (orders.size === 0) return [];
  return [...orders.values()].filter((order) => !shown.includes(order) && order.intents?.some(stands));
}

function checkAnswer(question: Question, { answer }: Reply): readonly string[] {
  const parsed = question.schema.safeParse(answer);
  if (parsed.success) return question.check?.(parsed.data) ?? [];
  return mapped(parsed.error.issues, ({ path, message }) => `${path.join('.') || 'answer'}: ${message}`);
}

function toJSON(this: Request): RequestData {
  return requestData(this);
}

/** Builds what a planner is given: a snapshot of all that the agent knows. */
export class Requests {
  readonly #context: Context;
  readonly #parts: RequestParts;
  /** Whether an agent's observation can change while it is deciding. */
  readonly #changesMidCall: boolean;

  constructor(context: Context, parts: RequestParts) {
    this.#context = context;
    this.#parts = parts;
    this.#changesMidCall =
      !context.settings.worldStops || !parts.network.conditions.isPerfect || parts.knowledge.isLocal;
  }

  /** What it shows as new is shown only this once. */
  build(agent: AgentState, options: DecideOptions, given?: Question): Asking {
    const { clock, episode, loop, roster, actions } = this.#context;
    const { agents, knowledge } = this.#parts;
    const posts = options.board?.posts.slice();
    const graph = options.graph?.view();
    const live = knowledge.observe(agent);
    const isKept = !episode.planner.readsAtOnce || options.onRequest !== undefined;
    const sections = isKept && typeof options.sections === 'function' ? options.sections() : options.sections;
    const question = given && this.#blamingPattern(agent, given);
    const { failures, changes, refusals } = agent.unshown;
    agent.unshown = { failures: [], changes: [], refusals: [] };
    const messages = takeUnshownMessages(agent);
    const intents = knownIntents(agent, live, options.board as BoardHandle, graph);
    const reports = agent.reports.size > 0 ? [...agent.reports.values()] : [];
    const joint = this.#joint(agent, options.planFor, { intents, reports });
    const observation = joint?.observation ?? (isKept ? this.#snapshot(agent, live) : live);
    const request: Request & { toJSON(): RequestData } = {
      agent: agent.id,
      step: clock.step,
      seconds: clock.seconds,
      causes: agent.news.causes,
      briefing: episode.task.briefing,
      actions: (question && options.actions) ?? actions,
      loop,
      worldStops: this.#context.settings.worldStops,
      knowledge: this.#context.settings.knowledge ?? 'given',
      roster,
      robots: agent.robotStates(),
      observation,
      untoldFacts: knowledge.isLocal ? knowledge.untold(agent, this.#listeners(agent, options)) : undefined,
      focus: options.focus?.slice(),
      messages,
      orders: standingOrders(agent, messages, intents),
      changes,
      failures,
      refusals,
      operator: agents.operator.slice(),
      intents,
      reports,
      graph,
      posts,
      instruction: options.instruction,
      sections: typeof sections === 'function' ? sections : () => sections ?? [],
      wants: question ? { plans: false } : this.#wants(agent, options),
      question,
      feedback: [],
      check: this.#checker(observation, question),
      toJSON,
    };
    if (joint) Object.assign(request, joint);
    options.onRequest?.(request);
    return joint ? this.#askingJointly(request) : this.#asking(agent, request, live);
  }

  dryRun(agent: AgentState, plans: readonly Plan[], planFor: Recipients): readonly string[] {
    const joint = this.#joint(agent, planFor, { intents: [], reports: [] });
    return this.#problemsOf(plans, joint?.observation ?? this.#parts.knowledge.observe(agent));
  }

  #joint(
    agent: AgentState,
    planFor: Recipients,
    heard: Pick<Request, 'intents' | 'reports'>,
  ): ReturnType<typeof asOneTeam> | undefined {
    const { roster, episode } = this.#context;
    const views = this.#parts.agents.named(planFor, agent).flatMap(({ id }) => agent.views.get(id) ?? []);
    if (views.length === 0) return undefined;
    const own = viewOf(agent, this.#parts.knowledge.observe(agent));
    return asOneTeam([own, ...views], { ...heard, roster, briefing: episode.task.briefing });
  }

  /** The views are of the moment when they were sent, so every attempt gets the same. */
  #askingJointly(request: Request): Asking {
    return {
      request,
      holdsStill: !this.#changesMidCall || request.observation.snapshot !== undefined,
      again: (feedback) => () => this.#askingJointly({ ...request, feedback }),
    };
  }

  #asking(agent: AgentState, request: Request, live: Observation): Asking {
    const { knowledge } = this.#parts;
    const { question } = request;
    // A question's functions are the pattern's own, and may read anything.
    const isSelfContained = question ? !question.check && !question.narrowed && !this.#changesMidCall : true;
    const isObservationStill = !this.#changesMidCall || (live.snapshot !== undefined && request.observation !== live);
    return {
      request,
      holdsStill: isSelfContained && isObservationStill,
      again: (feedback) => {
        const kept = request.observation === live && live.snapshot ? this.#snapshot(agent, live) : request.observation;
        return () => {
          if (live.snapshot || knowledge.isCurrent(agent, live)) {
            return this.#asking(
              agent,
              { ...request, feedback, observation: kept, check: this.#checker(kept, question) },
              live,
            );
          }
          // This world's drafts can answer only for the present, so the request moves up to it.
          const now = knowledge.observe(agent);
          const observation = this.#snapshot(agent, now);
          const { step, seconds } = this.#context.clock;
          const moment = { step, seconds, robots: agent.robotStates(), observation };
          return this.#asking(
            agent,
            { ...request, ...moment, feedback, check: this.#checker(observation, question) },
            now,
          );
        };
      },
    };
  }

  #snapshot(agent: AgentState, live: Observation): Observation {
    const { roster, episode, recorder } = this.#context;
    const isCurrent = (): boolean => this.#parts.knowledge.isCurrent(agent, live);
    const terms = { roster, ownRobots: agent.team.robots, actions: episode.task.briefing.actions, isCurrent };
    return recorder.blaming('environment', () => snapshotOf(live, terms));
  }

  /** A planner runs a question's rule and check, but they are the pattern's code. */
  #blamingPattern({ id }: AgentState, question: Question): Question {
    const { recorder } = this.#context;
    const { check } = question;
    return {
      ...question,
      rule: (...given) => recorder.blaming('pattern', () => question.rule(...given), id),
      check: check && ((answer) => recorder.blaming('pattern', () => check.call(question, answer), id)),
    };
  }

  #checker(observation: Observation, question: Question | undefined): Request['check'] {
    if (question) return (reply) => checkAnswer(question, reply);
    return ({ decision }) =>
      this.#context.loop.precheck && decision?.plans ? this.#problemsOf(decision.plans, observation) : [];
  }

  #problemsOf(given: readonly Plan[], observation: Observation): readonly string[] {
    const { loop, actions, episode } = this.#context;
    const plans = mapped(given, (plan) => cutToLength(plan, loop));
    const problems = plans.flatMap((plan) =>
      plan.actions.flatMap((action) => {
        const problem = malformed(action, actions, episode.task.briefing);
        return problem ? `${plan.robot}: ${problem}` : [];
      }),
    );
    return problems.length > 0 ? problems : (observation.dryRun?.(plans) ?? []);
  }

  /** Who would get the facts that this decision passes on. */
  #listeners(agent: AgentState, options: DecideOptions): string[] {
    const store = storeIn(options);
    return store ? [store.facts.listener] : idsOf(this.#parts.agents.all.filter((other) => other !== agent));
  }

  #wants(agent: AgentState, options: DecideOptions): Wants {
    const { agents, mail, network } = this.#parts;
    const assign = idsOf(agents.named(options.assign, agent));
    const writers = storeIn(options)?.authors ?? agent.heardIntentsFrom;
    const notify = mapped(agents.named(mail.budgetLeft(agent) > 0 ? options.notify : undefined, agent), (other) => ({
      agent: other.id,
      intentKnown: !seemsDeciding(other, network.conditions.isPerfect ? undefined : agent) && writers.has(other.id),
    }));
    return {
      plans: options.plans ?? true,
      message: options.message,
      assign: assign.length > 0 ? assign : undefined,
      notify: notify.length > 0 ? notify : undefined,
    };
  }
}
