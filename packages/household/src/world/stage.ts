import type { Goals } from '../goals/goals.ts';
import type { Fleet } from '../model/fleet.ts';
import type { House } from '../model/house.ts';
import type { Verb } from '../model/rules.ts';
import type { Machine } from '../model/state.ts';
import type { Tally } from './progress.ts';
import type { Traffic } from './traffic.ts';
import type { Truth } from './truth.ts';

/** What every episode of a task shares. */
export interface Setting {
  readonly house: House;
  readonly goals: Goals;
  readonly types: readonly Machine[];
  readonly verbs: readonly Verb[];
}

/** The parts of one episode. */
export interface Stage extends Setting {
  readonly fleet: Fleet;
  readonly truth: Truth;
  readonly traffic: Traffic;
  readonly tally: Tally;
}
