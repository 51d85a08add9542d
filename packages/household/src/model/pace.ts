import type { WorldSettings } from '@teamgraph/core';
import type { RobotModel } from './state.ts';

export const STEP_SECONDS = 0.05;
/** A hand action this long slows a job about as much as halving a robot's speed does. */
const HAND_STEPS_PER_SLOWDOWN = 25;

/** How long things take. Every timeout and guess grows with `slowdown`, so that slow robots do not give up early. */
export interface Pace {
  readonly handSteps: number;
  readonly slowdown: number;
  /** How long an agent rests, and the longest wait. */
  readonly idleSteps: number;
  /** For how long after it was last seen another team's robot is believed to still have what it had. */
  readonly holdBeliefSteps: number;
}

function paceOf(handSteps: number, slowdown: number): Pace {
  return { handSteps, slowdown, idleSteps: 600 * slowdown, holdBeliefSteps: 300 * slowdown };
}

export const STUDY_PACE = paceOf(1, 1);

/** The robot types and the pace that the settings' speeds give. */
export function atSpeeds(
  own: readonly RobotModel[],
  settings: WorldSettings,
): { types: readonly RobotModel[]; pace: Pace } {
  const { robotMetresPerSecond, handActionSeconds = STEP_SECONDS } = settings;
  const handSteps = Math.max(1, Math.round(handActionSeconds / STEP_SECONDS));
  const stepsPerMetre = robotMetresPerSecond && Number((1 / (robotMetresPerSecond * STEP_SECONDS)).toPrecision(6));
  const slowdowns = own.map((type) => (stepsPerMetre ?? type.stepsPerMetre) / type.stepsPerMetre);
  return {
    types: stepsPerMetre ? own.map((type) => ({ ...type, stepsPerMetre })) : own,
    pace: paceOf(handSteps, Math.ceil(Math.max(handSteps / HAND_STEPS_PER_SLOWDOWN, ...slowdowns))),
  };
}
