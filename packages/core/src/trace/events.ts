import type { LogEntry } from '@teamgraph/task-graph';
import type { Action, ActionError, Plan } from '../contracts/action.ts';
import type { Stage } from '../contracts/agent.ts';
import type { Fact } from '../contracts/fact.ts';
import type { AgentId, JobId, Json, RobotId, Section } from '../contracts/json.ts';
import type { Intent, MessageContent, TaskSpecData, TaskStateData } from '../contracts/message.ts';
import type { NetworkConditions, TransmissionKind } from '../contracts/network.ts';
import type { Cause, Outcome, Team } from '../contracts/planner.ts';
import type { SceneLayer, Shape } from '../contracts/scene.ts';

export type EpisodeEnd = 'completed' | 'jobs-lost' | 'step-limit' | 'time-limit' | 'budget' | 'deadlock' | 'error';

/** Why an episode was stopped by a budget, a deadlock or an error. */
export interface Stop {
  readonly code: string;
  readonly message: string;
  /** The plug-in at fault, such as `pattern "chain"`. */
  readonly plugin?: string;
  /** The agents involved. */
  readonly agents?: readonly AgentId[];
}

/** What became of one recipient's copy of a transmission. `cut-off` was under way when the episode ended. */
export type Fate = 'arrived' | 'lost' | 'unreachable' | 'cut-off';

/** Why a job was left, in an episode that did not complete. */
export interface JobDiagnosis {
  readonly job: JobId;
  readonly cause:
    | 'past-deadline'
    | 'not-released'
    | 'no-fit-robot'
    | 'failing'
    | 'under-way'
    | 'never-heard-of'
    | 'misassigned'
    | 'held'
    | 'not-taken';
  /** The same as a sentence, with who and when. */
  readonly text: string;
  /** The agents that the sentence is about. */
  readonly agents?: readonly AgentId[];
}

export type EventBody =
  | {
      readonly type: 'start';
      readonly teams: readonly Team[];
      readonly stepSeconds: number;
      readonly worldStops: boolean;
      /** False if the pattern has no links, so that interruptions and messages do not apply. */
      readonly linked: boolean;
      /** Left out in traces from before all traffic was counted. */
      readonly network?: NetworkConditions;
      /** The environment's lower bound on the steps, if it offers one. */
      readonly boundSteps?: number;
    }
  | {
      readonly type: 'stage';
      readonly agent: AgentId;
      readonly stage: Stage;
      /** For R and I. */
      readonly causes?: readonly Cause[];
      /** For I: who interrupted. */
      readonly by?: AgentId;
    }
  | {
      readonly type: 'request';
      readonly agent: AgentId;
      /** Shared with its decision. */
      readonly id: number;
      /** The ids of the messages that it shows. */
      readonly messages: readonly number[];
      /** What the agent was shown. Only in a full trace. */
      readonly shown?: readonly Section[];
    }
  | {
      readonly type: 'decision';
      readonly agent: AgentId;
      readonly id: number;
      readonly latencyMs: number;
      readonly outcome: Outcome;
      /** Why the loop refused the reply. */
      readonly problems?: readonly string[];
      /** The episode ended first: the call was paid for, but had no effect. */
      readonly cutOff?: true;
    }
  | {
      readonly type: 'message';
      readonly id: number;
      readonly from: AgentId;
      readonly to: readonly AgentId[];
      /** `progress` is a `wait_until` that the sender's robots ended. */
      readonly kind: 'message' | 'notification' | 'progress';
      readonly interrupts: boolean;
      readonly content?: MessageContent;
    }
  /** Only for a message that did not arrive at once. */
  | { readonly type: 'delivery'; readonly id: number; readonly to: AgentId; readonly fate: 'delayed' | 'lost' }
  | {
      readonly type: 'transmission';
      readonly id: number;
      readonly kind: TransmissionKind;
      readonly from: AgentId | RobotId;
      /** On a perfect network, left out for a message, which has its own, and for all the other holders of a store. */
      readonly to?: readonly (AgentId | RobotId)[];
      readonly recipients: number;
      /** For each recipient. */
      readonly bytes: number;
      readonly store?: string;
      /** The id of the message that it carries. */
      readonly message?: number;
    }
  /** On an imperfect network, one for each recipient of each transmission. */
  | { readonly type: 'reception'; readonly id: number; readonly to: AgentId | RobotId; readonly fate: Fate }
  /** Who can reach whom, at the start and whenever that changes. Only with a range or outages. */
  | { readonly type: 'reach'; readonly groups: readonly (readonly (AgentId | RobotId)[])[] }
  /** Other agents' writes to a graph or posts have reached this agent's replica. Only on an imperfect network. */
  | {
      readonly type: 'replica';
      readonly store: string;
      readonly agent: AgentId;
      readonly entries: readonly (readonly [author: AgentId, sequence: number])[];
    }
  /** A write of the agent's, or a lease that it held, came out otherwise once other agents' writes had arrived. */
  | {
      readonly type: 'overruled';
      readonly graph: string;
      readonly agent: AgentId;
      readonly message: string;
      /** For a lease that it lost: the jobs that its robots had been given under it. */
      readonly duplicatedJobs?: readonly JobId[];
    }
  /** A graph entry has come that names jobs on which the agent and another team were both at work. */
  | { readonly type: 'duplicate'; readonly graph: string; readonly agent: AgentId; readonly jobs: readonly JobId[] }
  | { readonly type: 'listen'; readonly agent: AgentId; readonly from: readonly AgentId[] }
  | {
      readonly type: 'heard';
      readonly agent: AgentId;
      readonly from: readonly AgentId[];
      readonly waitedMs: number;
      /** `null` if the wait expired. */
      readonly message: number | null;
    }
  | { readonly type: 'refusal'; readonly agent: AgentId; readonly code: string; readonly message: string }
  | { readonly type: 'graph'; readonly graph: string; readonly entry: LogEntry<TaskSpecData, TaskStateData> }
  | {
      readonly type: 'post';
      readonly board: string;
      readonly agent: AgentId;
      /** Counts the agent's posts on this board from 1. */
      readonly sequence?: number;
      readonly text: string;
      readonly intents?: readonly Intent[];
      readonly facts?: readonly Fact[];
    }
  /** Plans as they are released to the robots. */
  | { readonly type: 'plans'; readonly agent: AgentId; readonly plans: readonly Plan[] }
  /** An action that ran from `startStep` until now. */
  | {
      readonly type: 'action';
      readonly robot: RobotId;
      readonly action: Action;
      readonly startStep: number;
      readonly error?: ActionError;
      /** It was still running when the episode ended. */
      readonly cutOff?: true;
    }
  | { readonly type: 'job'; readonly job: JobId; readonly by: RobotId | null }
  | { readonly type: 'job-lost'; readonly job: JobId }
  | { readonly type: 'progress'; readonly completionRate: number | null }
  | { readonly type: 'world'; readonly name: string; readonly data?: Json }
  | { readonly type: 'operator'; readonly text: string }
  | { readonly type: 'fault'; readonly fault: 'broken' | 'silent'; readonly subject: RobotId | AgentId }
  /** The shapes that changed since the layer's last scene. Only in a full trace. */
  | {
      readonly type: 'scene';
      readonly layer: SceneLayer;
      readonly set: readonly Shape[];
      readonly remove: readonly string[];
    }
  | {
      readonly type: 'end';
      readonly end: EpisodeEnd;
      readonly stop?: Stop;
      readonly diagnosis?: readonly JobDiagnosis[];
    };

/** One line of a trace, after the header. `timeMs` is virtual. */
export type TraceEvent = EventBody & { readonly timeMs: number; readonly step: number };

export type EventOf<Type extends TraceEvent['type']> = Extract<TraceEvent, { type: Type }>;

export const TRACE_FORMAT = 2;

/** What an episode was, as its result and its trace's header both record it. */
export interface EpisodeIdentity {
  readonly env: string;
  readonly task: string;
  readonly robots: number;
  readonly pattern: string;
  readonly planner: string;
  readonly seed: number;
}

/** The first line of a trace. Whoever writes the trace adds what it needs to run the episode again. */
export interface TraceHeader extends EpisodeIdentity {
  readonly type: 'header';
  readonly format: number;
  readonly [more: string]: unknown;
}
