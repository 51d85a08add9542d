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

  /** A place among ties, for an alarm whose time is not known yet. */
  reserveOrder(): number {
    return this.#alarmsSet++;
  }

  set(at: number, ring: () => void, order = this.reserveOrder()): Alarm {
    const alarm = { at, order, ring };
    this.#queue.push(alarm);
    return alarm;
  }

  /** `Infinity` when nothing is left. */
  get nextAt(): number {
    while (this.#queue.length > 0 && !this.#queue.peek()?.ring) this.#queue.pop();
    return this.#queue.peek()?.at ?? Infinity;
  }

  ringNext(): void {
    this.#queue.pop()?.ring?.();
  }

  ringUntil(now: number): void {
    while (this.nextAt <= now) this.ringNext();
  }
}

export function cancel(alarm: Alarm | undefined): void {
  if (alarm) alarm.ring = undefined;
}
