import type { Room } from '../model/state.ts';

interface Visits {
  headcount: number;
  /** The first step of each stay and the step after its last, in turn. A present stay ends at Infinity. */
  readonly stays: number[];
}

/** Which rooms some robots have been in, and when. */
export class Sight {
  readonly #visits = new Map<Room, Visits>();

  enter(room: Room, step: number): void {
    const visits = this.#visits.get(room);
    if (!visits) this.#visits.set(room, { headcount: 1, stays: [step, Infinity] });
    else if (visits.headcount++ === 0) visits.stays.push(step, Infinity);
  }

  leave(room: Room, step: number): void {
    const visits = this.#visits.get(room) as Visits;
    if (--visits.headcount === 0) visits.stays[visits.stays.length - 1] = step;
  }

  sees(room: Room): boolean {
    return (this.#visits.get(room)?.headcount ?? 0) > 0;
  }

  /** The last step from `fromStep` up to `untilStep` at which the room was in sight, or -1. It is Infinity for now. */
  lastLook(room: Room, fromStep = 0, untilStep = Infinity): number {
    const stays = this.#visits.get(room)?.stays;
    if (!stays) return -1;
    for (let index = stays.length - 2; index >= 0; index -= 2) {
      const end = Math.min(stays[index + 1] as number, untilStep);
      if (end <= fromStep) break;
      if ((stays[index] as number) < end) return end - 1;
    }
    return -1;
  }
}
