import type { AgentId } from '../contracts/json.ts';
import type { Seat } from './seat.ts';

export function idsOf(seats: readonly Seat[]): AgentId[] {
  const ids = new Array<AgentId>(seats.length);
  for (let index = 0; index < seats.length; index++) ids[index] = (seats[index] as Seat).id;
  return ids;
}

export function byIndex(a: Seat, b: Seat): number {
  return a.index - b.index;
}

/** Seats that are gathered in any order, and then dealt with by index. */
export class SeatSet {
  #seats: Seat[] = [];
  readonly #isIn: boolean[] = [];
  #isInOrder = true;

  get isEmpty(): boolean {
    return this.#seats.length === 0;
  }

  add(seat: Seat): void {
    if (this.#isIn[seat.index]) return;
    this.#isIn[seat.index] = true;
    const last = this.#seats.length - 1;
    this.#isInOrder &&= last < 0 || (this.#seats[last] as Seat).index < seat.index;
    this.#seats.push(seat);
  }

  /** Empties the set. */
  take(): Seat[] {
    const seats = this.#isInOrder ? this.#seats : this.#seats.sort(byIndex);
    for (const { index } of seats) this.#isIn[index] = false;
    this.#seats = [];
    this.#isInOrder = true;
    return seats;
  }
}
