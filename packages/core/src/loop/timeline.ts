import TinyQueue from 'tinyqueue';

export interface Alarm {
  readonly at: number;
  readonly order: number;
  /** Cleared to cancel the alarm. */
  ring: (() => void) | undefined;
}

function byTime(a: Alarm, b: Alarm): number {
  return a.at - b.at || a.order - b.order;
}

/** Things to do at later times, be they milliseconds or steps. Ties go to what was set first. */
export class Timeline {
  readonly #queue = new TinyQueue<Alarm>([], byTime);
  #alarmsSet = 0;

  set(at: number, ring: () => void): Alarm {
    const alarm = { at, order: this.#alarmsSet++, ring };
    this.#queue.push(alarm);
    return alarm;
  }

  /** `Infinity` when nothing is left. */
  get nextAt(): number {
    for (const queue = this.#queue; queue.length > 0; queue.pop()) {
      const { at, ring } = queue.peek() as Alarm;
      if (ring) return at;
    }
    return Infinity;
  }

  ringNext(): void {
    this.#queue.pop()?.ring?.();
  }
}

export function cancel(alarm: Alarm | undefined): void {
  if (alarm) alarm.ring = undefined;
}
