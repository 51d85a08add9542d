import type { GoalNode, Goals } from '../goals/goals.ts';
import type { Fleet } from '../model/fleet.ts';
import type { House } from '../model/house.ts';
import type { Pace } from '../model/pace.ts';
import type { Verb } from '../model/rules.ts';
import type { RobotModel } from '../model/state.ts';
import type { JobList } from './job-list.ts';
import type { GoalProgress } from './progress.ts';
import type { Traffic, TrafficView } from './traffic.ts';
import type { Truth } from './truth.ts';

/** What every episode of a task shares. */
export interface Scenario {
  readonly house: House;
  readonly goals: Goals;
  readonly types: readonly RobotModel[];
  readonly verbs: readonly Verb[];
  readonly pace: Pace;
}

/** All that one episode holds. */
export interface WorldState extends Scenario {
  fleet: Fleet;
  readonly truth: Truth;
  readonly traffic: Traffic;
  readonly progress: GoalProgress;
}

/** What an observation reads beside the team's `Knowledge`. */
export interface TeamView extends Scenario {
  readonly fleet: Fleet;
  /** To be read only for rooms that the team sees. */
  readonly traffic: TrafficView;
  /** As the team knows them. */
  readonly jobs: JobList;
  /** The goals that the team knows not to hold, although no job is left for them. */
  readonly unmetGoals: readonly GoalNode[];
}
