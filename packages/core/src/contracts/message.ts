import type { GraphCall, GraphView, TaskView } from '@teamgraph/task-graph';
import type { Fact } from './fact.ts';
import type { AgentId, JobId, Json, RobotId } from './json.ts';
import type { RobotReport } from './observation.ts';

/** Who means to do a job, said in a form that code can read. */
export interface Intent {
  readonly kind: 'claim' | 'assign' | 'release';
  readonly job: JobId;
  /** The agent that takes, is given or gives up the job. */
  readonly agent: AgentId;
  /** The agent's robots that work on it, where that is known. */
  readonly robots?: readonly RobotId[];
  /** When it was first said. The loop fills it in. */
  readonly sinceSeconds?: number;
}

/** Whether two intents say the same of one agent and job, whichever robots and time they name. */
export function isSameIntent(a: Intent, b: Intent): boolean {
  return a.kind === b.kind && a.job === b.job && a.agent === b.agent;
}

export interface MessageContent {
  readonly text?: string;
  readonly intents?: readonly Intent[];
  /** The sender's robots. The loop adds them to a message that a planner wrote. */
  readonly reports?: readonly RobotReport[];
  /** Unless `knowledge` is `given`: when left out, the loop adds those that a recipient has not been told. */
  readonly facts?: readonly Fact[];
  /** Lets a receiver wait for one kind of message. */
  readonly topic?: string;
  readonly data?: Json;
}

export interface Message extends MessageContent {
  readonly id: number;
  readonly from: AgentId;
  /** A notification carries only the sender's name. */
  readonly kind: 'message' | 'notification';
  readonly interrupts: boolean;
  readonly sentSeconds: number;
}

export interface Post {
  readonly author: AgentId;
  readonly step: number;
  readonly text: string;
  readonly intents?: readonly Intent[];
  readonly facts?: readonly Fact[];
}

/** Beside its goal in words, a task in a shared graph names the jobs that it covers. */
export interface TaskSpecData {
  readonly jobs?: readonly JobId[];
  readonly detail?: Json;
}

export interface TaskStateData {
  readonly intents?: readonly Intent[];
  readonly detail?: Json;
}

/** `facts` travel with the call. When they are left out, the loop adds those that the graph has not been told. */
export type TeamGraphCall = GraphCall<TaskSpecData, TaskStateData> & { readonly facts?: readonly Fact[] };
export type TeamGraphView = GraphView<TaskSpecData, TaskStateData>;
export type TeamTask = TaskView<TaskSpecData, TaskStateData>;
