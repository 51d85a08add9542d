import { type Alarm, Timeline } from './timeline.ts';

/** Virtual time. Milliseconds pass while agents think, and steps only while the world runs. */
export class Clock {
  timeMs = 0;
  step = 0;
  readonly alarms = new Timeline();
  readonly stepAlarms = new Timeline();

  get seconds(): number {
    return this.timeMs / 1000;
  }

  /** After 0 ms comes after all that is due in this instant already. */
  afterMs(delayMs: number, ring: () => void): Alarm {
    return this.alarms.set(this.timeMs + delayMs, ring);
  }

  afterSteps(steps: number, ring: () => void): Alarm {
    return this.stepAlarms.set(this.step + steps, ring);
  }
}
