import { createRandom, type Json, type Random } from '@teamgraph/core';
import { randomExponential } from 'd3-random';
import type { Link, Region } from '../city/city.ts';
import type { PlacedGroup, Scenario } from '../scenario/scenario.ts';
import { stepsOrInfinity } from '../scenario/settings.ts';
import type { Hazards } from './hazards.ts';

export interface Group {
  readonly id: string;
  readonly size: number;
  readonly appearedStep: number;
  /** Its own stream, so that it walks the same way whatever happens to the others. */
  readonly random: Random;
  /** The rest of a route that the scenario gave it. */
  readonly route: Region[] | undefined;
  at: Region;
  cameFrom?: Region;
  nextMoveStep: number;
  state: 'waiting' | 'escorted' | 'rescued' | 'lost';
  wasPickedUp: boolean;
}

const NOBODY: readonly Group[] = [];

/** The steps at which groups appear, in order. */
function* arrivalSteps({ settings }: Scenario, random: Random): Generator<number, undefined> {
  const { groupsPerStep, untilStep, exactCount } = settings.people;
  const lastStep = stepsOrInfinity(untilStep);
  if (exactCount) {
    // Given their number, the arrivals of a Poisson process are uniform over its span.
    const steps = Array.from({ length: Math.round(groupsPerStep * lastStep) }, () => 1 + random.integer(lastStep));
    yield* steps.sort((a, b) => a - b);
  } else if (groupsPerStep > 0) {
    const gap = randomExponential.source(random.next)(groupsPerStep);
    for (let time = gap(); time <= lastStep; time += gap()) yield Math.ceil(time);
  }
}

/** Where the people really are. Groups that are rescued or lost are forgotten, apart from the totals. */
export class People {
  readonly groups = new Set<Group>();
  appeared = 0;
  rescued = 0;
  readonly #scenario: Scenario;
  readonly #hazards: Hazards;
  readonly #seed: number;
  readonly #record: (name: string, data: Json) => void;
  readonly #waiting = new Map<Region, readonly Group[]>();
  readonly #arrivals: Generator<number, undefined>;
  readonly #placed: PlacedGroup[];
  #nextArrivalStep: number | undefined;
  #groupCount = 0;
  #step = 0;

  constructor(scenario: Scenario, hazards: Hazards, seed: number, record: (name: string, data: Json) => void) {
    this.#scenario = scenario;
    this.#hazards = hazards;
    this.#seed = seed;
    this.#record = record;
    this.#arrivals = arrivalSteps(scenario, createRandom(seed, 'rescue/arrivals'));
    this.#nextArrivalStep = this.#arrivals.next().value;
    this.#placed = scenario.placed.toSorted((a, b) => b.step - a.step);
  }

  /** Nobody is in the streets, and nobody is still to come. */
  get isOver(): boolean {
    return this.groups.size === 0 && this.#nextArrivalStep === undefined && this.#placed.length === 0;
  }

  waitingAt(region: Region): readonly Group[] {
    return this.#waiting.get(region) ?? NOBODY;
  }

  advance(step: number): void {
    this.#step = step;
    for (const group of this.groups) {
      if (this.#hazards.isBurning(group.at)) this.#end(group, 'lost', { cause: 'fire' });
      else if (step - group.appearedStep > this.#scenario.settings.people.deadlineSteps) {
        this.#end(group, 'lost', { cause: 'deadline' });
      } else while (group.state === 'waiting' && group.nextMoveStep <= step) this.#walk(group);
    }
    while (this.#placed.at(-1)?.step === step) this.#appear(this.#placed.pop());
    for (; this.#nextArrivalStep === step; this.#nextArrivalStep = this.#arrivals.next().value) this.#appear();
  }

  pickUp(group: Group, robot: string): void {
    this.#leave(group);
    group.state = 'escorted';
    if (!group.wasPickedUp) this.#tell('picked-up', group, { robot });
    group.wasPickedUp = true;
  }

  letGo(group: Group): void {
    group.state = 'waiting';
    this.#settle(group, this.#step, 1);
  }

  rescue(group: Group, robot: string): void {
    this.rescued += group.size;
    this.#end(group, 'rescued', { robot });
  }

  #appear(placed?: PlacedGroup): void {
    const id = `g${++this.#groupCount}`;
    const random = createRandom(this.#seed, `rescue/${id}`);
    const streets = this.#hazards.reachableStreets();
    if (!placed && streets.length === 0) return;
    const { minSize, maxSize } = this.#scenario.settings.people;
    const group: Group = {
      id,
      size: placed?.size ?? minSize + random.integer(maxSize - minSize + 1),
      appearedStep: this.#step,
      random,
      route: placed?.route?.slice(),
      at: placed?.at ?? random.pick(streets),
      nextMoveStep: 0,
      state: 'waiting',
      wasPickedUp: false,
    };
    this.groups.add(group);
    this.appeared += group.size;
    this.#settle(group, this.#step, 1);
    this.#tell('appeared', group);
  }

  /** A group turns back only at a dead end, and does not find the safe zone by itself. */
  #nextLink({ at, cameFrom, route, random }: Group): Link | undefined {
    const open = at.links.filter(({ to }) => this.#hazards.isOpen(to) && !this.#scenario.safeZones.includes(to));
    if (route) return open.find(({ to }) => to === route[0]);
    const onward = open.filter(({ to }) => to !== cameFrom);
    return onward.length > 0 ? random.pick(onward) : open[0];
  }

  #walk(group: Group): void {
    const link = this.#nextLink(group);
    this.#leave(group);
    if (link) {
      group.route?.shift();
      group.cameFrom = group.at;
      group.at = link.to;
    }
    this.#settle(group, group.nextMoveStep, link?.length ?? 1);
  }

  #settle(group: Group, sinceStep: number, walkedLength: number): void {
    group.nextMoveStep = sinceStep + walkedLength * stepsOrInfinity(this.#scenario.settings.people.stepsPerMove);
    this.#waiting.set(group.at, [...this.waitingAt(group.at), group]);
  }

  #leave(group: Group): void {
    const others = this.waitingAt(group.at).filter((other) => other !== group);
    if (others.length > 0) this.#waiting.set(group.at, others);
    else this.#waiting.delete(group.at);
  }

  #end(group: Group, state: 'rescued' | 'lost', detail: Record<string, string>): void {
    this.#leave(group);
    group.state = state;
    this.groups.delete(group);
    this.#tell(state, group, detail);
  }

  #tell(name: string, { id, size, at, appearedStep }: Group, detail?: Record<string, string>): void {
    const { deadlineSteps } = this.#scenario.settings.people;
    const afterSteps = this.#step - appearedStep;
    this.#record(name, { group: id, size, region: at.id, afterSteps, deadlineSteps, ...detail });
  }
}
