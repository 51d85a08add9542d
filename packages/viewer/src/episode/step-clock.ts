import type { EventOf, TraceEvent } from '@teamgraph/core';
import { bisector } from 'd3-array';
import { countUntil, latestAt } from './timed.ts';

interface Moment {
  readonly timeMs: number;
  step: number;
}

const byStep = bisector((moment: Moment) => moment.step);

/** Converts between steps and virtual time, which differ by the stretches in which the world stood still. */
export class StepClock {
  /** Every time at which something happened. */
  readonly #moments: Moment[] = [];
  #stepMs = 1;
  worldStops = true;

  start({ stepSeconds, worldStops }: EventOf<'start'>): void {
    this.#stepMs = Math.max(1, Math.round(stepSeconds * 1000));
    this.worldStops = worldStops;
  }

  add({ timeMs, step }: TraceEvent): void {
    const last = this.#moments.at(-1);
    if (last?.timeMs === timeMs) last.step = step;
    else this.#moments.push({ timeMs, step });
  }

  stepAt(timeMs: number): number {
    if (!this.worldStops) return Math.floor(timeMs / this.#stepMs);
    const moment = latestAt(this.#moments, timeMs);
    if (!moment) return 0;
    const next = this.#moments[countUntil(this.#moments, timeMs)] ?? moment;
    return Math.min(next.step, moment.step + Math.floor((timeMs - moment.timeMs) / this.#stepMs));
  }

  /** When the world moved on from this step. */
  leftAtMs(step: number): number {
    const moment = this.#moments[byStep.right(this.#moments, step) - 1];
    return moment && this.worldStops ? moment.timeMs + (step - moment.step) * this.#stepMs : step * this.#stepMs;
  }

  /** The time of the nearest event after or before `timeMs`, if there is one. */
  neighbour(timeMs: number, direction: 1 | -1): number | undefined {
    const index = direction > 0 ? countUntil(this.#moments, timeMs) : countUntil(this.#moments, timeMs - 1) - 1;
    return this.#moments[index]?.timeMs;
  }
}
