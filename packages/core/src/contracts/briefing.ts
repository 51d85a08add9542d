import type { ActionDefinition } from './action.ts';
import type { RobotId } from './json.ts';

export interface RobotType {
  readonly name: string;
  readonly description: string;
  /** Robots are named `${idPrefix}_0`, `${idPrefix}_1` and so on. The name in lower case when left out. */
  readonly idPrefix?: string;
  /** Such as `flies`. Protocols choose their robots by these. */
  readonly capabilities?: readonly string[];
}

export interface Robot {
  readonly id: RobotId;
  readonly type: string;
  /** The index of the agent that plans for it. */
  readonly team: number;
}

/** What every agent is told, the same all episode. */
export interface Briefing {
  readonly mission: string;
  /** How the world works, a sentence each. */
  readonly rules: readonly string[];
  /** In place of `rules`, for a planner that names jobs and writes no actions. */
  readonly jobRules?: readonly string[];
  readonly robotTypes: readonly RobotType[];
  /** Without `wait` and `wait_until`, which the loop adds. */
  readonly actions: readonly ActionDefinition[];
  /** What `wait_until` can wait for in a robot, by name, each with its meaning. `World.holds` judges them. */
  readonly conditions?: Readonly<Record<string, string>>;
  readonly stepSeconds: number;
  /** How long an agent with nothing to do waits before its next turn, and the longest `wait`. */
  readonly idleSteps: number;
}

/** An observation worth waking for. */
export interface Change {
  /** The kind of thing that changed, such as `people`. */
  readonly kind: string;
  readonly text: string;
  /** The teams whose own robots saw it. */
  readonly teams: readonly number[];
  /** The robot that saw it. With `robotLinks: radio`, the news waits until that robot is in contact. */
  readonly by?: RobotId;
  /** Starts a turn even while the team's robots are busy. Other changes wake only an agent with nothing to do. */
  readonly urgent?: boolean;
}
