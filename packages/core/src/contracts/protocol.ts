import type { Random } from '../random.ts';
import type { Action } from './action.ts';
import type { Briefing, Robot } from './briefing.ts';
import type { RobotId } from './json.ts';
import type { Observation } from './observation.ts';

export interface ProtocolTurn {
  readonly robot: RobotId;
  /** Every robot that the protocol drives now, this one included. */
  readonly members: readonly RobotId[];
  readonly observation: Observation;
  readonly step: number;
  /** With `robotLinks: radio`: the robot cannot reach its agent, and `observation` may be its own alone. */
  readonly outOfContact?: boolean;
  /** The places that it has been told to keep to, if any. The robot is in one of them. */
  readonly area?: ReadonlySet<string>;
}

export interface ProtocolContext {
  readonly briefing: Briefing;
  readonly robots: readonly Robot[];
  readonly random: Random;
}

/** Runs robots with no planner calls. */
export interface Protocol {
  readonly name: string;
  /** Tells a model what the protocol is good for. */
  readonly description: string;
  /** Whether a robot with these capabilities may be delegated to it; any may when left out. */
  fits?(capabilities: readonly string[]): boolean;
  /** Called once per agent. The result gives a member its next action when its last has ended; none holds it a step. */
  start(context: ProtocolContext): (turn: ProtocolTurn) => Action | undefined;
}

export function defineProtocol(protocol: Protocol): Protocol {
  return protocol;
}
