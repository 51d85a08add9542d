import type { Change } from '@teamgraph/core';
import type { JobSpec } from '../goals/goals.ts';
import { needsCarrier } from '../model/crews.ts';
import { isInReach } from '../model/geometry.ts';
import { type Body, type Entity, siteOf } from '../model/state.ts';
import type { WorldState } from './state.ts';

/** What teams see of each other. Each change costs planner calls, so only what can give a resting agent work is told. */
export class ChangeLog {
  readonly #world: WorldState;
  #changes: Change[] | undefined;

  constructor(world: WorldState) {
    this.#world = world;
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
    const { truth, traffic, fleet } = this.#world;
    if (!fleet.hasSplitCrews) return;
    const concerned = this.#partnersOf(robot).filter((other) => {
      const place = traffic.lastTargetOf(other);
      return isInReach(truth, other, robot) || (place && isInReach(truth, robot, place));
    });
    this.#tell('partner', `${robot.id} arrived at ${target.id}`, robot, concerned);
  }

  grasp(robot: Body, object: Entity): void {
    if (!this.#world.fleet.hasSplitCrews) return;
    this.#tell('partner', `${robot.id} holds ${object.id}`, robot, this.#partnersOf(robot));
  }

  handover(robot: Body, carrier: Body, object: Entity): void {
    if (carrier.team === robot.team) return;
    const { truth, fleet } = this.#world;
    if (truth.get(carrier).load) {
      this.#tell('partner', `${robot.id} loaded ${object.id} onto ${carrier.id}`, robot, [carrier]);
    } else if (!fleet.lacksPartner(carrier.team)) {
      // A carrier that works with other teams' arms has nothing new to do until the cargo has been put down.
      this.#tell('partner', `${robot.id} took ${object.id} from ${carrier.id}`, robot, [carrier]);
    }
  }

  /** `leavesWork`: whether a job is now ready that was not, or that the robot's hold on the object kept others from. */
  putDown(robot: Body, object: Entity, leavesWork: boolean): void {
    const { truth, traffic, fleet } = this.#world;
    const { room } = truth.get(object);
    const isReleased = ({ type, team }: Body): boolean =>
      type.carries && needsCarrier(robot.type) && fleet.lacksPartner(team);
    const witnesses = traffic.robotsIn(room).filter((other) => leavesWork || isReleased(other));
    if (witnesses.every(({ team }) => team === robot.team)) return;
    const site = siteOf(truth, object);
    const text = `${robot.id} left ${object.id} ${site === object ? `in ${room.id}` : `at ${site.id}`}`;
    this.#tell('cargo', text, robot, witnesses);
  }

  jobsArrived(jobs: readonly JobSpec[], teams: readonly number[]): void {
    if (jobs.length === 0) return;
    this.#changes ??= [];
    this.#changes.push({ kind: 'job', text: `new: ${jobs.map(({ id }) => id).join(', ')}`, teams, urgent: true });
  }

  found(robot: Body, objects: readonly Entity[]): void {
    if (objects.length === 0) return;
    const text = `${robot.id} found ${objects.map(({ id }) => id).join(', ')} in ${this.#world.truth.get(robot).room.id}`;
    this.#changes ??= [];
    this.#changes.push({ kind: 'found', text, teams: [robot.team], urgent: true });
  }

  displacement(robot: Body, displaced: Body): void {
    if (!this.#world.fleet.lacksPartner(displaced.team)) return;
    this.#tell('partner', `${displaced.id} gave way to ${robot.id}`, robot, [displaced]);
  }

  #tell(kind: string, text: string, actor: Body, witnesses: readonly Body[]): void {
    if (witnesses.every(({ team }) => team === actor.team)) return;
    const teams = [...new Set(witnesses.map(({ team }) => team))].filter((team) => team !== actor.team);
    this.#changes ??= [];
    this.#changes.push({ kind, text, teams });
  }

  /** Robots in the same room, in teams that depend on others, that could hand cargo to this robot or take it. */
  #partnersOf(robot: Body): Body[] {
    const { truth, traffic, fleet } = this.#world;
    const { load, room } = truth.get(robot);
    return traffic.robotsIn(room).filter((other) => {
      if (other.team === robot.team || !fleet.lacksPartner(other.team)) return false;
      const isCounterpart = robot.type.carries
        ? needsCarrier(other.type)
        : needsCarrier(robot.type) && other.type.carries;
      return isCounterpart && !load !== !truth.get(other).load;
    });
  }
}
