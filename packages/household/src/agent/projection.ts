import { distance, findSpot, isInReach, travelSteps } from '../model/geometry.ts';
import { listAt } from '../model/lists.ts';
import { type Body, disc, type Entity, type Footprint, moveTo, Overlay, type Room, siteOf } from '../model/state.ts';
import type { Knowledge } from '../world/knowledge.ts';
import { blocks, type TrafficView } from '../world/traffic.ts';

/** A spot that a robot is expected to take up, from when it sets out for it until it has got to the next. */
interface Stay {
  readonly robot: Body;
  readonly room: Room;
  readonly spot: Footprint;
  readonly fromStep: number;
  /** Unknown until it sets out again. */
  untilStep: number | undefined;
}

export interface ExpectedTrip {
  readonly steps: number;
  /** None if the robot is in reach already. */
  readonly stay: Stay | undefined;
}

/** What an agent expects of its plans: its beliefs, with its actions played over them. Steps count from now. */
export class Projection extends Overlay {
  readonly #knowledge: Knowledge;
  readonly #traffic: TrafficView;
  readonly #stays = new Map<Room, Stay[]>();
  readonly #lastStays = new Map<Body, Stay>();

  constructor(knowledge: Knowledge, traffic: TrafficView) {
    super(knowledge);
    this.#knowledge = knowledge;
    this.#traffic = traffic;
  }

  /** Picks the spot as the world will, among the robots that the agent can see. */
  foreseeSpot(robot: Body, target: Entity, step: number): Footprint {
    const from = this.get(robot);
    const place = this.get(siteOf(this, target));
    const { room } = place;
    const query = { type: robot.type, from, room, target: place };
    return findSpot(query, this.#obstacles(robot, room, step)) ?? findSpot(query, []) ?? disc(place, robot.type.radius);
  }

  setOut(robot: Body, target: Entity, step: number): ExpectedTrip {
    if (isInReach(this, robot, target)) return { steps: 1, stay: undefined };
    const from = this.get(robot);
    const { room } = this.get(siteOf(this, target));
    const spot = this.foreseeSpot(robot, target, step);
    const steps = travelSteps(robot.type, distance(from, spot));
    const left = this.#lastStays.get(robot) ?? this.#addStay(robot, from.room, disc(from, robot.type.radius), 0);
    left.untilStep = step + steps;
    return { steps, stay: this.#addStay(robot, room, spot, step) };
  }

  wasClosed(entity: Entity): boolean {
    return this.#knowledge.get(entity).isClosed;
  }

  arrive({ stay }: ExpectedTrip): void {
    if (stay) moveTo(this.edit(stay.robot), stay.spot, stay.room);
  }

  #addStay(robot: Body, room: Room, spot: Footprint, fromStep: number): Stay {
    const stay = { robot, room, spot, fromStep, untilStep: undefined };
    listAt(this.#stays, room).push(stay);
    this.#lastStays.set(robot, stay);
    return stay;
  }

  #obstacles(robot: Body, room: Room, step: number): Footprint[] {
    const obstacles: Footprint[] = [];
    if (this.#knowledge.sight.sees(room)) {
      for (const other of this.#traffic.robotsIn(room)) {
        if (blocks(other, robot) && !this.#lastStays.get(other))
          obstacles.push(disc(this.get(other), other.type.radius));
      }
    }
    for (const stay of listAt(this.#stays, room)) {
      if (blocks(stay.robot, robot) && stay.fromStep <= step && step < (stay.untilStep ?? Infinity))
        obstacles.push(stay.spot);
    }
    return obstacles;
  }
}
