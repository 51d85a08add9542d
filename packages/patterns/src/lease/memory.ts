import type { AgentId, Job, JobId, RobotId, RobotReport } from '@teamgraph/core';

/** A job, the robot for each of its roles, and the step at which it is expected to end. A tuple, since it is sent often. */
export type Booking = readonly [job: JobId, crew: readonly RobotId[], endStep: number];

/** What one team has been leased. */
export interface Work {
  /** When it was awarded. Of two accounts of a team's work, the later holds. */
  readonly seconds: number;
  readonly step: number;
  readonly untilStep: number;
  /** In the order in which to do them. */
  readonly bookings: readonly Booking[];
  /** Whether a robot that runs out of work might be given more. */
  readonly hasSpare: boolean;
  /** When a team that is held up should ask whether all is well. */
  readonly checkStep: number;
}

export const NO_WORK: Work = { seconds: -1, step: 0, untilStep: 0, bookings: [], hasSpare: true, checkStep: 0 };

/** What an agent tells the coordinator of its team. Empty lists are left out. */
export interface Status {
  readonly step: number;
  /** Without those that the coordinator has had. */
  readonly reports: readonly RobotReport[];
  /** Broken, or out of contact for good. */
  readonly unavailable?: readonly RobotId[];
  /** Jobs that it has lately found itself unable to do. */
  readonly declined?: readonly JobId[];
  /** Agents ahead of its coordinator that have not answered, so that nobody else need wait for them. */
  readonly silent?: readonly AgentId[];
  /** Left out for a coordinator that knows it. */
  readonly work?: Work;
  readonly wantsRound?: true;
}

export interface Memory {
  work: Work;
  /** Who awarded `work`, or was last told of it. */
  toldTo?: AgentId;
  lastReported?: { readonly to: AgentId; readonly reports: readonly RobotReport[] };
  /** For each robot, the jobs that its planner was last asked to plan for it. */
  readonly asked: Map<RobotId, readonly JobId[]>;
  /** For each robot, the last finished job that it was seen to wait for, and since when. */
  readonly overWaits: Map<RobotId, { readonly job: JobId; readonly step: number }>;
  readonly declinedSteps: Map<JobId, number>;
  readonly silentSteps: Map<AgentId, number>;
  /** The longest planner call that it has made or heard of. An answer may take that long. */
  callSeconds: number;
  checkStep: number;
  inReach?: ReadonlySet<AgentId>;
  /** As coordinator: what it has last heard from each team, awarded to it, and asked of it. */
  readonly statuses: Map<AgentId, Status>;
  readonly awarded: Map<AgentId, Work>;
  readonly probedSeconds: Map<AgentId, number>;
  /** The agents that have asked it for a round, and have had no answer yet. */
  readonly askers: Set<AgentId>;
  /** As coordinator: every job that a round has known of, and the value of each fact that a team is known to have. */
  readonly knownJobs: Map<JobId, Job>;
  readonly sharedFacts: Map<AgentId, Map<string, string>>;
  /** The jobs whose things had still to be found at its last round. */
  searches: ReadonlySet<JobId>;
}

export function createMemory(): Memory {
  return {
    work: NO_WORK,
    asked: new Map(),
    overWaits: new Map(),
    declinedSteps: new Map(),
    silentSteps: new Map(),
    callSeconds: 0,
    checkStep: 0,
    statuses: new Map(),
    awarded: new Map(),
    probedSeconds: new Map(),
    askers: new Set(),
    knownJobs: new Map(),
    sharedFacts: new Map(),
    searches: new Set(),
  };
}
