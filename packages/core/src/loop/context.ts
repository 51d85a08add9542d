import type { ActionDefinition } from '../contracts/action.ts';
import type { Episode } from '../episode-types.ts';
import type { Clock } from './clock/clock.ts';
import type { Prepared } from './prepare.ts';
import type { Recorder } from './recorder.ts';

/** What every part of the loop is given: the episode's fixed terms, its clock and its trace. */
export interface Context extends Prepared {
  readonly episode: Episode;
  /** The world's actions, and the waits that the loop options allow. */
  readonly actions: readonly ActionDefinition[];
  /** Only the scheduler and the stepper move it. */
  readonly clock: Readonly<Clock>;
  readonly recorder: Recorder;
}
