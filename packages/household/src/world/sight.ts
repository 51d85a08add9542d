import { listAt } from '../model/lists.ts';
import type { Room } from '../model/state.ts';

/** Which rooms some robots have been in, and when. It grows with their moves, not with the house. */
export class Sight {
  /** For each room, the first step of each stay and the step after its last, in turn. A present stay ends at Infinity. */
  readonly #stays = new Map<Room, number[]>();
  readonly #headcounts = new Map<Room, number>();

  enter(room: Room, step: number): void {
    const headcount = this.#headcounts.get(room) ?? 0;
    this.#headcounts.set(room, headcount + 1);
    if (headcount === 0) listAt(this.#stays, room).push(step, Infinity);
  }

  leave(room: Room, step: number): void {
    const headcount = (this.#headcounts.get(room) ?? 0) - 1;
    this.#headcounts.set(room, headcount);
    const stays = listAt(this.#stays, room);
    if (headcount === 0) stays[stays.length - 1] = step;
  }

  sees(room: Room): boolean {
    return (this.#headcounts.get(room) ?? 0) > 0;
  }

  /** The last step from `fromStep` up to `untilStep` at which the room was in sight, or -1. It is Infinity for now. */
  lastLook(room: Room, fromStep = 0, untilStep = Infinity): number {
    const stays = this.#stays.get(room);
    for (let index = (stays?.length ?? 0) - 2; stays && index >= 0; index -= 2) {
      const end = Math.min(stays[index + 1] as number, untilStep);
      if (end <= fromStep) break;
      if ((stays[index] as number) < end) return end - 1;
    }
    return -1;
  }
}
