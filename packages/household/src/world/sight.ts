import type { Body, Room, State, View } from '../model/state.ts';

interface Visits {
  headcount: number;
  /** The first step of each stay and the step after its last, in turn. A present stay ends at Infinity. */
  readonly stays: number[];
}

/** Which rooms some robots have been in, and when. */
export class Sight {
  readonly #visits = new Map<Room, Visits>();

  /** What robots have seen, each up to the step that `untilStep` gives for it. */
  static upTo(truth: View, robots: readonly Body[], untilStep: (robot: Body) => number): Sight {
    const moves: { readonly room: Room; readonly step: number; readonly enters: boolean }[] = [];
    for (const robot of robots) {
      let endStep = untilStep(robot) + 1;
      for (let state: State | undefined = truth.get(robot); state; state = state.previous) {
        const { room, sinceStep, isBroken } = state;
        if (isBroken) endStep = Math.min(endStep, sinceStep + 1);
        if (sinceStep >= endStep) continue;
        moves.push({ room, step: sinceStep, enters: true });
        if (endStep < Infinity) moves.push({ room, step: endStep, enters: false });
        endStep = sinceStep;
      }
    }
    const sight = new Sight();
    for (const { room, step, enters } of moves.sort((a, b) => a.step - b.step || Number(b.enters) - Number(a.enters))) {
      if (enters) sight.enter(room, step);
      else sight.leave(room, step);
    }
    return sight;
  }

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

  firstLook(room: Room): number | undefined {
    return this.#visits.get(room)?.stays[0];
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

  snapshot(): Sight {
    const copy = new Sight();
    for (const [room, { headcount, stays }] of this.#visits) copy.#visits.set(room, { headcount, stays: [...stays] });
    return copy;
  }
}
