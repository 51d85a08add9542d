import type { Change } from '@teamgraph/core';
import { needsCarrier } from '../model/crews.ts';
import { isInReach } from '../model/geometry.ts';
import { type Body, type Entity, siteOf } from '../model/state.ts';
import type { Stage } from './stage.ts';

/** What teams see of each other. Each change costs planner calls, so only what can give a resting agent work is told. */
export class News {
  readonly #stage: Stage;
  #changes: Change[] | undefined;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  get hasAny(): boolean {
    return this.#changes !== undefined;
  }

  /** The changes since the last call. */
  take(): Change[] | undefined {
    const changes = this.#changes;
    this.#changes = undefined;
    return changes;
  }

  arrival(robot: Body, target: Entity): void {
    const { truth, traffic } = this.#stage;
    const partners = this.#partnersOf(robot);
    if (partners.length === 0) return;
    const concerned: Body[] = [];
    for (const other of partners) {
      const place = traffic.lastTargetOf(other);
      if (isInReach(truth, other, robot) || (place && isInReach(truth, robot, place))) concerned.push(other);
    }
    this.#tell('partner', `${robot.id} arrived at ${target.id}`, robot, concerned);
  }

  grasp(robot: Body, object: Entity): void {
    const partners = this.#partnersOf(robot);
    if (partners.length > 0) this.#tell('partner', `${robot.id} holds ${object.id}`, robot, partners);
  }

  handover(robot: Body, carrier: Body, object: Entity): void {
    if (carrier.team === robot.team) return;
    const { truth, fleet } = this.#stage;
    if (truth.get(carrier).load) {
      this.#tell('partner', `${robot.id} loaded ${object.id} onto ${carrier.id}`, robot, [carrier]);
    } else if (!fleet.lacksPartner(carrier.team)) {
      // A carrier that works with other teams' arms has nothing new to do until the cargo has been put down.
      this.#tell('partner', `${robot.id} took ${object.id} from ${carrier.id}`, robot, [carrier]);
    }
  }

  /** `leavesWork`: whether a job is now ready that was not, or that the robot's hold on the object kept others from. */
  putDown(robot: Body, object: Entity, leavesWork: boolean): void {
    const { truth, traffic, fleet } = this.#stage;
    const { room } = truth.get(object);
    const witnesses: Body[] = [];
    for (const other of traffic.robotsIn(room)) {
      const isReleased = other.type.carries && needsCarrier(robot.type) && fleet.lacksPartner(other.team);
      if (other.team !== robot.team && (leavesWork || isReleased)) witnesses.push(other);
    }
    if (witnesses.length === 0) return;
    const site = siteOf(truth, object);
    const text = `${robot.id} left ${object.id} ${site === object ? `in ${room.id}` : `at ${site.id}`}`;
    this.#tell('cargo', text, robot, witnesses);
  }

  displacement(robot: Body, displaced: Body): void {
    if (!this.#stage.fleet.lacksPartner(displaced.team)) return;
    this.#tell('partner', `${displaced.id} gave way to ${robot.id}`, robot, [displaced]);
  }

  #tell(kind: string, text: string, actor: Body, witnesses: readonly Body[]): void {
    const teams: number[] = [];
    for (const { team } of witnesses) if (team !== actor.team && !teams.includes(team)) teams.push(team);
    if (teams.length === 0) return;
    this.#changes ??= [];
    this.#changes.push({ kind, text, teams });
  }

  /** Robots in the same room, in teams that depend on others, that could hand cargo to this robot or take it. */
  #partnersOf(robot: Body): Body[] {
    const { truth, traffic, fleet } = this.#stage;
    const { load, room } = truth.get(robot);
    const partners: Body[] = [];
    for (const other of traffic.robotsIn(room)) {
      if (other.team === robot.team || !fleet.lacksPartner(other.team)) continue;
      const { type } = other;
      const isCounterpart = robot.type.carries ? needsCarrier(type) : needsCarrier(robot.type) && type.carries;
      if (isCounterpart && !load !== !truth.get(other).load) partners.push(other);
    }
    return partners;
  }
}
