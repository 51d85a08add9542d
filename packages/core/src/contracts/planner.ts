import type { z } from 'zod';
import { validate } from '../input/validate.ts';
import type { Random } from '../random.ts';
import type { LoopOptions, WorldSettings } from '../settings.ts';
import type { Action, ActionDefinition, ActionError, Plan } from './action.ts';
import type { Briefing, Change, Robot } from './briefing.ts';
import type { Fact } from './fact.ts';
import type { AgentId, JobId, Json, RobotId, Section } from './json.ts';
import type { Intent, Message, Post, TeamGraphCall, TeamGraphView } from './message.ts';
import type { Crew, Observation, RobotReport } from './observation.ts';

/** Why a turn came. */
export type Cause =
  | 'start'
  | 'plans-ended'
  | 'failure'
  | 'job-done'
  | 'change'
  | 'idle'
  | 'cadence'
  | 'operator'
  | 'message'
  | 'overruled';

export interface Failure extends ActionError {
  readonly robot: RobotId;
  readonly action: Action;
  readonly step: number;
  readonly jobs: readonly JobId[];
}

/** One of the agent's own robots. */
export interface RobotState extends Robot {
  /** What is left of its plan, the running action first. */
  readonly actions: readonly Action[];
  /** When the running action began. */
  readonly runningSinceStep?: number;
  /** The actions of its latest plan that have ended well. */
  readonly finished?: readonly Action[];
  /** With `robotLinks: radio`: it can get no plan now, and the rest is as last heard. */
  readonly outOfContact?: boolean;
  /** The jobs of its latest plan, ended or not. */
  readonly jobs: readonly JobId[];
  readonly protocol?: string;
  readonly broken: boolean;
  /** Its last few failures, oldest first. */
  readonly failures: readonly Failure[];
}

export interface Team {
  readonly agent: AgentId;
  readonly index: number;
  readonly robots: readonly Robot[];
}

/** Who plans for which robots. Everybody knows this. */
export interface Roster {
  readonly teams: readonly Team[];
  team(agent: AgentId): Team | undefined;
  robot(id: RobotId): Robot | undefined;
}

/** A pattern's own typed question, such as a bid. */
export interface Question<Answer = unknown> {
  /** What a model is asked. */
  readonly instruction: string;
  /** An object schema, whose values are plain JSON. */
  readonly schema: z.ZodType<Answer>;
  /** Marks a request to check these plans, whose answer is `{ objections }`. `rule` gives every fault that it can find. */
  readonly review?: { readonly plans: readonly Plan[] };
  /** A narrower form of `schema`, with bounds and the ids that are legal now, for a server to hold its model to. */
  narrowed?(): z.ZodType;
  /** The rule-based planner's answer. It may slip as a model would, at the planner's `mistakeRate`. */
  rule(request: Request, random: Random, mistakeRate?: number): Answer;
  /** Reasons to refuse an answer that fits the schema. They go back to the planner. */
  check?(answer: Answer): readonly string[];
}

export interface Notifiable {
  readonly agent: AgentId;
  /** False while it is deciding, or has never written to the graph or board that the request shows. */
  readonly intentKnown: boolean;
}

/** The parts of a decision that a request asks for. Graph calls and a post are open when it shows a graph or board. */
export interface Wants {
  readonly plans: boolean;
  /** What the message should say, if one is wanted. */
  readonly message?: string;
  /** The agents that its intents may assign jobs to. */
  readonly assign?: readonly AgentId[];
  /** Whom it may notify. Left out when the budget for this step is spent. */
  readonly notify?: readonly Notifiable[];
}

/** All that a planner gets, as a snapshot. It never holds the pattern's name or the true state of the world. */
export interface Request {
  readonly agent: AgentId;
  readonly step: number;
  readonly seconds: number;
  readonly causes: readonly Cause[];
  readonly briefing: Briefing;
  /** The briefing's actions, with the waits that the loop options allow. */
  readonly actions: readonly ActionDefinition[];
  readonly loop: LoopOptions;
  /** Whether the world stands still while the planner thinks. */
  readonly worldStops?: boolean;
  readonly knowledge?: WorldSettings['knowledge'];
  readonly roster: Roster;
  readonly robots: readonly RobotState[];
  readonly observation: Observation;
  /** What the agent knows and has not yet put on the graph or board that it is shown, or else told every other agent. */
  readonly untoldFacts?: readonly Fact[];
  /** When set, these are the agent's jobs, in the order to do them, and it takes no others. */
  readonly focus?: readonly JobId[];
  /** Messages, changes, failures and refused calls since the agent's last request. */
  readonly messages: readonly Message[];
  readonly changes: readonly Change[];
  readonly failures: readonly Failure[];
  readonly refusals: readonly string[];
  /** The latest words from the operator, oldest first. They amend the mission. */
  readonly operator: readonly string[];
  /** The standing claims and assignments that the agent knows of, its own too, from messages, board and graph. */
  readonly intents: readonly Intent[];
  /** Earlier messages, its own too, whose assignments still stand: the latest from each sender. */
  readonly orders?: readonly Message[];
  /** What other agents last said of their robots. */
  readonly reports: readonly RobotReport[];
  readonly graph?: TeamGraphView;
  readonly posts?: readonly Post[];
  /** The pattern's words to a model, and whatever else it shows. */
  readonly instruction?: string;
  sections(): readonly Section[];
  readonly wants: Wants;
  /** When set, the reply is an answer to it, not a decision. */
  readonly question?: Question;
  /** Why the previous reply to this same request was refused. */
  readonly feedback: readonly string[];
  /** Reasons to refuse a reply: the question's own check, or a dry run of the plans when `precheck` is on. */
  check(reply: Reply): readonly string[];
}

/** A job and who does it. The world's draft writes the actions. */
export interface JobOrder {
  readonly job: JobId;
  readonly crew: Crew;
  /** How long the crew holds still first. */
  readonly delaySteps?: number;
}

/** A message or a post, as a planner writes it. */
export interface Statement {
  readonly text: string;
  readonly intents?: readonly Intent[];
  /** When left out, the loop adds those that the readers have not been told. */
  readonly facts?: readonly Fact[];
}

export interface Decision {
  /** For `planLevel: jobs`, in order. For the robots that they name, they come before `plans`. */
  readonly jobs?: readonly JobOrder[];
  /** With `jobs`: actions marked `isStandingOrder`, which every robot of the team takes first. */
  readonly standingOrders?: readonly Action[];
  /** A robot left out resumes. */
  readonly plans?: readonly Plan[];
  readonly message?: Statement;
  /** Applied in order. `$n` names the n-th version that they make. */
  readonly graphCalls?: readonly TeamGraphCall[];
  readonly post?: Statement;
  readonly notify?: readonly AgentId[];
}

export interface Reply {
  readonly decision?: Decision;
  readonly answer?: unknown;
}

/** One exchange with a model. A count that the server left out is `null`. */
export interface ModelCall {
  readonly model?: string;
  /** Includes `cachedTokens`. */
  readonly inputTokens: number | null;
  readonly cachedTokens?: number | null;
  /** Includes `reasoningTokens`. */
  readonly outputTokens: number | null;
  readonly reasoningTokens?: number | null;
  /** In the currency of the user's prices. */
  readonly cost?: number | null;
  /** Of the attempt that got the reply. */
  readonly measuredSeconds?: number;
  /** Spent on failed attempts and rate limits. Reported apart, and never charged. */
  readonly retrySeconds?: number;
  readonly retries?: number;
  /** Why its reply was refused. */
  readonly problems?: readonly string[];
  /** `schema` for a malformed reply or an illegal id; `check` for a well-formed one that `Request.check` refused. */
  readonly refusedBy?: 'schema' | 'check';
  /** What the server enforced: a schema, JSON, or nothing (`text`). */
  readonly outputMode?: string;
  /** The prompt, the raw reply and the like. Kept only in a full trace. */
  readonly record?: Json;
}

export interface Outcome extends Reply {
  /** One call of unknown size when left out. */
  readonly calls?: readonly ModelCall[];
  /** Set by a planner that has used up its own repairs: why its last reply is refused. It is not asked again. */
  readonly invalid?: readonly string[];
  /** What the user can do about it, should no decision of the episode be valid. */
  readonly advice?: string;
}

const ONE_UNKNOWN_CALL: readonly ModelCall[] = [{ inputTokens: null, outputTokens: null }];

export function callsOf(outcome: Outcome): readonly ModelCall[] {
  return outcome.calls ?? ONE_UNKNOWN_CALL;
}

export interface PlannerContext {
  readonly seed: number;
  /** This agent's own stream. */
  readonly random: Random;
  /** How many requests this agent made before this one. */
  readonly requestIndex: number;
  /** Whether `ModelCall.record` will be kept. */
  readonly fullTrace: boolean;
  /** Fires when the episode is cancelled. */
  readonly signal?: AbortSignal;
  /**
   * With `latency: measured`, lets the clock run on during the call. `secondsSoFar` gives what the outcome's
   * `measuredSeconds` add up to by now, the attempt under way included, and no time spent in a queue or on failures.
   */
  readonly reportElapsed?: (secondsSoFar: () => number) => void;
}

export interface Planner {
  readonly kind: 'planner';
  readonly name: string;
  /** Raise it whenever the same request would get another reply. */
  readonly version?: number;
  /** What a result records of it. Never a key. */
  readonly settings?: Readonly<Record<string, Json>>;
  /** Real time after which a call that has not returned fails the episode. 300 when left out. */
  readonly timeoutSeconds?: number;
  /** It works from the list of jobs and understands no words, so `knowledge: described` refuses it. */
  readonly cannotRead?: boolean;
  /** It reads a request only before `plan` returns, as rules do, which saves taking a snapshot. */
  readonly readsAtOnce?: boolean;
  /** An object schema with a default for every key. An experiment can sweep them. */
  readonly options?: z.ZodType;
  /** The same planner with other options. `definePlanner` adds it to a planner that has any. */
  with?(options: unknown): Planner;
  plan(request: Request, context: PlannerContext): Outcome | Promise<Outcome>;
}

export interface PlannerDefinition<Options> extends Omit<Planner, 'kind' | 'options' | 'with' | 'plan'> {
  readonly options?: z.ZodType<Options>;
  plan(request: Request, context: PlannerContext & { readonly options: Options }): Outcome | Promise<Outcome>;
}

export function definePlanner<Options = undefined>(definition: PlannerDefinition<Options>): Planner {
  const schema = definition.options;
  if (!schema) return { ...definition, kind: 'planner' };
  const withOptions = (given: unknown): Planner => {
    const options = validate(schema, given);
    return {
      ...definition,
      kind: 'planner',
      settings: { ...definition.settings, ...(options as Planner['settings']) },
      with: (changes) => withOptions({ ...(given as object), ...(changes as object) }),
      plan: (request, context) => definition.plan(request, { ...context, options }),
    };
  };
  return withOptions({});
}

/** How often a planner may try to answer one request. */
export const MAX_ATTEMPTS = 3;
