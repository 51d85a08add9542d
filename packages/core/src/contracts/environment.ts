import type { z } from 'zod';
import type { Random } from '../random.ts';
import type { WorldSettings } from '../settings.ts';
import type { Action, ActionError } from './action.ts';
import type { Briefing, Change, Robot } from './briefing.ts';
import type { Fact } from './fact.ts';
import type { JobId, Json, RobotId } from './json.ts';
import type { Metric } from './metric.ts';
import type { NetworkConditions, Position } from './network.ts';
import type { Job, Observation } from './observation.ts';
import type { Protocol } from './protocol.ts';
import type { SceneLayer, Shape } from './scene.ts';

/** What the last of the steps just taken brought. */
export interface StepReport {
  /** How many were taken; 1 when left out. */
  readonly steps?: number;
  /** The actions that ended. A failure takes a step like any action. */
  readonly ended?: readonly { readonly robot: RobotId; readonly error?: ActionError }[];
  readonly jobsDone?: readonly { readonly job: JobId; readonly by: RobotId | null; readonly evidence?: string }[];
  /** Jobs that can no longer be done: those past their deadline, and those that come after them. */
  readonly jobsLost?: readonly JobId[];
  readonly changes?: readonly Change[];
  /** What a team passes on to all the others, such as news for a shared map. The network carries it to `receive`. */
  readonly updates?: readonly { readonly team: number; readonly data: Json }[];
  /** Facts for the trace and the environment's own metrics. No agent sees them. */
  readonly events?: readonly { readonly name: string; readonly data?: Json }[];
}

export interface Progress {
  /** From 0 to 1, or `null` while there is nothing to measure. */
  readonly completionRate: number | null;
  /** Nothing is left that could still be done. */
  readonly finished: boolean;
  /** Whether some job was lost. A finished episode then ends as `jobs-lost`, not as `completed`. */
  readonly hasLostJobs?: boolean;
}

/** The true state of one episode. Only the loop holds it. */
export interface World {
  /** The action begins with the next step. Its name and the types of its arguments have been checked; its ids not. */
  start(robot: RobotId, action: Action): void;
  /** Ends the robot's running action, whose outcome must then never be reported. */
  abort(robot: RobotId): void;
  /** Takes 1 to `maxSteps` steps, and stops after the first that has anything to report. */
  step(maxSteps: number): StepReport | Promise<StepReport>;
  progress(): Progress;
  /** A proven lower bound on the steps that these robots need. Asked for once, before the first step. No agent sees it. */
  boundSteps?(): number | null;
  /** Every unfinished job as it truly stands, for the diagnosis. When left out, those that any team knows of. */
  unfinishedJobs?(): readonly Job[];
  /** Called once per team and step, and again after the team has learnt something. It must not change what happens later. */
  observe(team: number): Observation;
  /**
   * Tells the team facts from other teams' observations, and returns those that were news to it. It takes no step, and
   * earlier observations stay as they were. Facts that the world cannot read are passed over.
   */
  learn?(team: number, facts: readonly Fact[]): readonly Fact[];
  /** If one of the briefing's conditions holds for `target`, as `waiter` sees it: the robot that brought it about. */
  holds?(waiter: RobotId, condition: string, target: RobotId): RobotId | undefined;
  /** The robot will never act again, and lets go of what it has. */
  breakDown?(robot: RobotId): void;
  /** Where the robot truly is, for radio range. When left out, the `positionMetres` of its team's report of it. */
  positionOf?(robot: RobotId): Position;
  /** Another team's update has reached this one: each once, in any order. Never called on a perfect network. */
  receive?(team: number, update: Json, fromTeam: number): void;
  /**
   * With `robotLinks: radio`, the robot has lost or regained contact with its agent. What it sees and does meanwhile
   * stays out of its team's observation until contact returns.
   */
  setContact?(robot: RobotId, isInContact: boolean): void;
  /** What a robot that is out of contact knows by itself, for the protocol that drives it. */
  observeAlone?(robot: RobotId): Observation;
  /** Built only for a full trace. Giving the same object for an unchanged shape saves comparing it. */
  scene?(layer: SceneLayer): readonly Shape[];
  close?(): void | Promise<void>;
}

export interface WorldContext extends WorldSettings {
  readonly robots: readonly Robot[];
  readonly teams: readonly (readonly Robot[])[];
  readonly seed: number;
  /** A stream of its own for each concern, so that one's draws never shift another's. */
  random(concern: string): Random;
  /** Whether the robot has no plan. One in a `wait` is not idle. */
  isIdle(robot: RobotId): boolean;
  /** On a perfect network every update arrives at once, so teams may share one map. Perfect when left out. */
  readonly network?: NetworkConditions;
}

/** A loaded task. It is immutable, and serves any number of episodes. */
export interface Task {
  readonly name: string;
  readonly briefing: Briefing;
  readonly defaultRobots: number;
  readonly maxSteps?: number;
  /** For a long task: the steps after which `check` would see nothing new. */
  readonly checkSteps?: number;
  /** The default teams for a number of robots, as robot types. Throws an `InputError` if the number makes none. */
  teams(robots: number): readonly (readonly string[])[];
  /** Throws an `InputError` if the robots cannot do the task. */
  create(context: WorldContext): World | Promise<World>;
  /** The same task with the briefing and step limit that these settings call for. Episodes run what it returns. */
  withSettings?(settings: WorldSettings): Task;
  /** Every file that it was read from. Their content is part of a stored result's identity. */
  readonly files?: readonly string[];
  /** What the user should know before it runs, such as a goal that holds already. */
  readonly notes?: readonly string[];
  /** What `task info` prints, such as P(T) and C(T). */
  readonly info?: Readonly<Record<string, Json>>;
  /** Its words hold rules that the jobs do not, so a planner that cannot read will break them. */
  readonly needsLanguage?: boolean;
  /** It hides something from agents, which `knowledge: given` gives away. */
  readonly needsLocalKnowledge?: boolean;
  /** Its world has no `learn`, so under `knowledge: local` telling a team something changes nothing in its view. */
  readonly ignoresFacts?: boolean;
  readonly operatorMessages?: readonly { readonly step: number; readonly text: string }[];
  /** Delegation protocols that need this environment's own kind of observation. */
  readonly protocols?: readonly Protocol[];
}

export interface Environment<Options = Record<string, unknown>> {
  readonly kind: 'environment';
  readonly name: string;
  readonly description?: string;
  /** Raise it whenever the same settings would give another result. */
  readonly version?: number;
  /** The built-in tasks; the first is the default. */
  readonly tasks: readonly string[];
  /** Whether the text names a task by its parameters, such as `generated:nodes=100`. `load` gets it as it is. */
  isTaskName?(task: string): boolean;
  /** Whether this existing file looks like one of its tasks, so that `--env` can be left out. */
  isTaskFile?(file: string): boolean;
  /** The built-in pattern that runs when none is named. `shape` when left out. */
  readonly defaultPattern?: string;
  /** The few of its tasks on which `check pattern` tries a pattern when no task is named. */
  readonly checkTasks?: readonly string[];
  readonly options?: z.ZodType<Options>;
  readonly metrics?: readonly Metric[];
  /** `task` is one of `tasks`, or a file's path. Throws an `InputError` for a bad one. */
  load(task: string, options: Options): Task | Promise<Task>;
}

export function defineEnvironment<Options = Record<string, unknown>>(
  environment: Omit<Environment<Options>, 'kind'>,
): Environment<Options> {
  return { ...environment, kind: 'environment' };
}
