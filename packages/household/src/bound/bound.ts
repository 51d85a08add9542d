import type { GoalNode } from '../goals/goals.ts';
import { type Demand, needsCarrier } from '../model/crews.ts';
import type { Fleet } from '../model/fleet.ts';
import { gap, REACH_CM } from '../model/geometry.ts';
import { type Body, type Entity, type State, siteOf } from '../model/state.ts';
import type { Scenario } from '../world/state.ts';
import { type Leg, type Lifters, wholeSteps } from './legs.ts';
import { type Carry, carriesOf } from './routes.ts';
import { gapCm } from './ways.ts';
import { workBound } from './work.ts';
import { type Zone, zoneOf } from './zones.ts';

/** The robots that may lift some jobs' objects. */
class LifterGroup implements Lifters {
  readonly robots: readonly Body[];
  readonly starts: readonly Zone[];
  readonly stepsPerCm: number;
  readonly #scenario: Scenario;
  readonly #radius: number;
  readonly #needsCarrier: boolean;
  readonly #zones = new Map<Entity, Zone>();
  readonly #origins: readonly State[];

  constructor(scenario: Scenario, robots: readonly Body[], startOf: (robot: Body) => State) {
    this.#scenario = scenario;
    this.robots = robots;
    const states = robots.map(startOf);
    this.starts = states.map((state) => [state]);
    this.stepsPerCm = robots.reduce((least, { type }) => Math.min(least, type.stepsPerMetre), Infinity) / 100;
    this.#radius = robots.reduce((most, { type }) => Math.max(most, type.radius), 0);
    this.#needsCarrier = robots.every(({ type }) => needsCarrier(type));
    this.#origins = states;
  }

  /** The least steps until one of them is in reach of the site. */
  approachSteps(site: Entity): number {
    const place = this.#scenario.house.get(site);
    const nearest = this.#origins.reduce(
      (least, start) => Math.min(least, gap(start, this.#radius + REACH_CM, place)),
      Infinity,
    );
    return wholeSteps(nearest * this.stepsPerCm);
  }

  /** The carry's leg, but for when it can be done. */
  legOf({ from: source, job }: Carry): Omit<Leg, 'headSteps' | 'tailSteps'> {
    const [from, to] = [this.#zoneOf(source), this.#zoneOf(job.target)];
    const travelSteps = wholeSteps(gapCm(from, to) * this.stepsPerCm);
    const isLoaded = travelSteps > 0 && this.#needsCarrier;
    return { object: job.object, from, to, handSteps: (isLoaded ? 4 : 2) * this.#scenario.pace.handSteps, travelSteps };
  }

  #zoneOf(site: Entity): Zone {
    const zone = this.#zones.get(site) ?? zoneOf(this.#scenario.house.get(site), this.#radius);
    this.#zones.set(site, zone);
    return zone;
  }
}

/**
 * A lower bound on the steps of any schedule in which each job's object is taken up and put down by one lifter of the kind
 * that the job names, one object at a time. Robots may wait anywhere in advance, never get in each other's way and never
 * break down. It is the larger of the critical path and the work of each kind of lifter.
 */
export function boundSteps(scenario: Scenario, fleet: Fleet, starts: readonly State[]): number {
  const { house, goals, pace } = scenario;
  const groupOf = (fits: (robot: Body) => boolean): LifterGroup =>
    new LifterGroup(scenario, fleet.bodies.filter(fits), ({ index }) => starts[index - house.entities.length] as State);
  const lifts = (demand: Demand, { type }: Body): boolean =>
    fleet.roles(demand)?.[0]?.robotTypes.includes(type.name) ?? false;
  const hands = groupOf(({ type }) => type.lifts !== 'nothing');
  const groups = {
    light: groupOf((robot) => lifts('light', robot)),
    heavy: groupOf((robot) => lifts('heavy', robot)),
    hand: hands,
  };

  const carries = new Map(carriesOf(house, goals).map((carry) => [carry.node, carry]));
  const ends = new Map<GoalNode, number>();
  const heads = new Map<Carry, number>();
  const durations = new Map<Carry, number>();
  for (const node of goals.nodes) {
    const carry = carries.get(node);
    let end = node.after.reduce((step, earlier) => Math.max(step, ends.get(earlier) ?? 0), node.releaseStep);
    if (carry) {
      const group = groups[carry.job.demand];
      const ready = carry.previous ? (ends.get(carry.previous.node) ?? 0) : group.approachSteps(carry.from);
      const head = Math.max(ready, node.releaseStep);
      const { handSteps, travelSteps } = group.legOf(carry);
      const steps = handSteps + travelSteps;
      heads.set(carry, head);
      durations.set(carry, steps);
      end = Math.max(end, head + steps);
    } else if (!node.holds(house)) {
      // Whichever way it is met, some hand must touch something that it bears on.
      const touches = node.watched.map((entity) => hands.approachSteps(siteOf(house, entity)));
      end = Math.max(end, touches.reduce((least, steps) => Math.min(least, steps), Infinity) + pace.handSteps);
    }
    ends.set(node, end);
  }
  const criticalPath = goals.nodes.reduce((step, node) => Math.max(step, node.isFree ? 0 : (ends.get(node) ?? 0)), 0);

  const tails = new Map<Carry, number>();
  for (const carry of [...carries.values()].reverse()) {
    if (carry.previous) tails.set(carry.previous, (tails.get(carry) ?? 0) + (durations.get(carry) ?? 0));
  }
  const workOf = (group: LifterGroup, demands: readonly Demand[]): number => {
    const legs = [...carries.values()]
      .filter(({ job }) => demands.includes(job.demand))
      .map((carry) => ({ ...group.legOf(carry), headSteps: heads.get(carry) ?? 0, tailSteps: tails.get(carry) ?? 0 }));
    return workBound(legs, group);
  };
  const isShared = groups.heavy.robots.every((robot) => lifts('light', robot));
  const works = [workOf(groups.light, isShared ? ['light', 'heavy'] : ['light']), workOf(groups.heavy, ['heavy'])];
  return Math.max(criticalPath, ...works);
}
