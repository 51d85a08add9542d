import type { Goals } from '../goals/goals.ts';
import type { Fleet } from '../model/fleet.ts';
import type { House } from '../model/house.ts';
import type { Verb } from '../model/rules.ts';
import type { RobotModel } from '../model/state.ts';
import type { GoalProgress } from './progress.ts';
import type { Traffic } from './traffic.ts';
import type { Truth } from './truth.ts';

/** What every episode of a task shares. */
export interface Scenario {
  readonly house: House;
  readonly goals: Goals;
  readonly types: readonly RobotModel[];
  readonly verbs: readonly Verb[];
}

/** All that one episode holds. */
export interface WorldState extends Scenario {
  readonly fleet: Fleet;
  readonly truth: Truth;
  readonly traffic: Traffic;
  readonly progress: GoalProgress;
}
