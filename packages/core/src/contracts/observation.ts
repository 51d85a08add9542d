import type { Action, Plan } from './action.ts';
import type { Fact } from './fact.ts';
import type { JobId, RobotId, Section } from './json.ts';

export interface Role {
  readonly name: string;
  /** Any one robot of these types can fill it. */
  readonly robotTypes: readonly string[];
}

/** A piece of unfinished work, as one agent knows it. An id that was done never comes back, unless its work is undone. */
export interface Job {
  readonly id: JobId;
  readonly goal: string;
  readonly roles: readonly Role[];
  /** The roles are skills: one robot may fill several, and then stands in the crew once for each. */
  readonly sharedRoles?: boolean;
  /** What it uses up. Two crews cannot work on jobs that share one of these, and a claim covers them. */
  readonly uses: readonly string[];
  /** The unfinished jobs that must come first. */
  readonly after: readonly JobId[];
  /** Robots that the agent believes to hold what the job uses. */
  readonly heldBy?: readonly RobotId[];
  /** Work for robots that have nothing better to do, such as looking around. Other jobs may displace it. */
  readonly background?: boolean;
  /** When it arrived, for a job that was not there at the start. No agent knows of a job before that. */
  readonly releaseStep?: number;
  /** The last step at which it can be done. After that it is lost, and so are the jobs that wait for it. */
  readonly deadlineStep?: number;
}

/** One robot for each of a job's roles, in order. `null` is a partner from another team who is not known yet. */
export type Crew = readonly (RobotId | null)[];

/** Where a robot is and what it has, as an agent knows it or reports it to others. */
export interface RobotReport {
  readonly id: RobotId;
  readonly place: string;
  readonly positionMetres?: readonly [x: number, y: number];
  readonly holding?: readonly string[];
  /** The loop sets it in a message from the robot's own agent. */
  readonly broken?: boolean;
  /** When it was so. The loop sets it in a message. */
  readonly step?: number;
}

export interface ScheduledAction {
  readonly robot: RobotId;
  readonly action: Action;
  /** Expected, in steps from now. */
  readonly startStep: number;
  readonly endStep: number;
}

export interface DraftOptions {
  /** Whether actions may keep in time with `wait_until`, or only with `wait`. */
  readonly waits: 'timed' | 'until';
  /** What other agents have said of their robots. */
  readonly reports?: readonly RobotReport[];
  /** No actions are wanted, so the world may take every job to end as its cost says, even a search or a hand-over. */
  readonly costsOnly?: boolean;
}

/**
 * A scratch copy of what the agent knows, on which jobs are laid one after another. A job can be taken up from any
 * state. The caller sees to it that a job's predecessors are done or were added before.
 */
export interface Draft {
  /** Steps from now until the job would be done if it were added next; `Infinity` if this crew cannot do it. */
  cost(job: Job, crew: Crew): number;
  /**
   * The actions of the agent's own robots in the crew, in each robot's order, after those added earlier. With a partner
   * from another team they stop where the partner must be seen to have acted, and may be none. A crew that is all
   * another team's gets no actions, but is moved on in the draft as if it had them.
   */
  add(job: Job, crew: Crew): readonly ScheduledAction[];
  /** The last action of a job waits for the job's predecessors by itself, so a crew may set out before they are done. */
  readonly waitsForPredecessors?: boolean;
  /** What takes the robot, after the jobs added so far, to where the mission wants it at the end. It adds nothing. */
  closing?(robot: RobotId): readonly ScheduledAction[];
}

export interface DescribeOptions {
  /** At `jobs` the reader writes no actions, and needs nothing that serves only them. */
  readonly planLevel: 'actions' | 'jobs';
  /** What other agents have said of their robots, where that is newer than what the team has seen. */
  readonly reports: readonly RobotReport[];
}

/** The optional map of an environment, as far as the agent knows it. */
export interface Places {
  readonly ids: readonly string[];
  /** The places that the robot can enter from `place` in one move. */
  neighbours(place: string, robot: RobotId): readonly string[];
  travelSteps(robot: RobotId, from: string, to: string): number;
  /** `null` if nobody has looked yet. */
  lastSeenStep(place: string): number | null;
  /** When something of interest was last reported there, if ever. */
  lastReportStep?(place: string): number | null;
  /** The action that takes the robot to the place and looks at it. */
  visit(robot: RobotId, place: string): Action;
  /** One action that looks at all these places, for `Observation.jobFor`. */
  sweep?(places: readonly string[]): Action;
  /** The places in the rectangle that has these two as opposite corners. */
  between?(corner: string, opposite: string): readonly string[];
  /** The actions after which the robot keeps out of just these rectangles; none if it does already. */
  keepOut?(robot: RobotId, areas: readonly (readonly [corner: string, opposite: string])[]): readonly Action[];
}

/**
 * What one agent knows at one step, and all that planners, patterns and protocols get of the world. It is read before
 * the world changes, so members may be computed on demand. Whoever reads it for longer gets its `snapshot`.
 */
export interface Observation {
  /** Every unfinished job that the agent knows of, predecessors first. */
  readonly jobs: readonly Job[];
  /** One of `jobs`, without listing them all. */
  job(id: JobId): Job | undefined;
  /**
   * What the team has seen or been told beyond what all knew at the start: the newest fact of each kind and subject.
   * `jobs`, drafts and `describe` already take them into account. There are none under `knowledge: given`.
   */
  readonly facts?: readonly Fact[];
  /** Exact for the agent's own robots; for others as last seen, if ever. */
  robot(id: RobotId): RobotReport | undefined;
  draft(options: DraftOptions): Draft;
  /**
   * What a model needs beyond the briefing, its own robots' reports and the jobs, in a size that does not grow with
   * time. With `focus`, only what bears on those jobs is needed.
   */
  describe(focus?: readonly JobId[], options?: DescribeOptions): readonly Section[];
  /** For `knowledge: described`: the job's goal as a clause, such as "the cup is on the table". */
  wordsFor?(job: Job): string;
  /** The last step at which the team saw this robot or thing, or has word of it. Older reports are not shown. */
  seenStep?(id: string): number | undefined;
  /** The ids that the robot may give for an action's argument, now or later in one plan. Any text when left out. */
  choices?(robot: RobotId, action: string, argument: string, focus?: readonly JobId[]): readonly string[];
  /** Why the plans would fail, by what the agent knows; empty if they would not. */
  dryRun?(plans: readonly Plan[]): readonly string[];
  /** A single action as a job that can be costed and assigned, or the reason that it cannot be one. */
  jobFor?(action: Action): Job | string;
  readonly places?: Places;
  /**
   * An equal observation whose every member answers for this moment, whatever the world does next. It may be this one.
   * Without it the loop copies the facts, and keeps the world still until a planner has replied.
   */
  snapshot?(): Observation;
}
