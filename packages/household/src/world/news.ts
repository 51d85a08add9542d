import type { Change } from '@teamgraph/core';
import { needsCarrier } from '../model/crews.ts';
import { isInReach } from '../model/geometry.ts';
import { type Body, type Entity, siteOf } from '../model/state.ts';
import type { Stage } from './stage.ts';

/** Each change wakes agents and costs planner calls, so only what can give a resting agent work is reported. */
function tell(kind: string, text: string, actor: Body, witnesses: readonly Body[]): Change[] {
  const teams = new Set(witnesses.map(({ team }) => team));
  teams.delete(actor.team);
  return teams.size > 0 ? [{ kind, text, teams: [...teams] }] : [];
}

/** Robots in the same room, in teams that depend on others, that could hand cargo to this robot or take it. */
function partnersOf({ truth, traffic, fleet }: Stage, robot: Body): Body[] {
  const { load, room } = truth.get(robot);
  const isCounterpart = ({ type }: Body): boolean =>
    robot.type.carries ? needsCarrier(type) : needsCarrier(robot.type) && type.carries;
  return traffic
    .robotsIn(room)
    .filter(
      (other) =>
        other.team !== robot.team &&
        isCounterpart(other) &&
        !load !== !truth.get(other).load &&
        fleet.lacksPartner(other.team),
    );
}

export function arrivalNews(stage: Stage, robot: Body, target: Entity): Change[] {
  const { truth, traffic } = stage;
  const isConcerned = (other: Body): boolean => {
    const place = traffic.lastTargetOf(other);
    return isInReach(truth, other, robot) || (place !== undefined && isInReach(truth, robot, place));
  };
  const partners = partnersOf(stage, robot).filter(isConcerned);
  return partners.length > 0 ? tell('partner', `${robot.id} arrived at ${target.id}`, robot, partners) : [];
}

export function graspNews(stage: Stage, robot: Body, object: Entity): Change[] {
  return tell('partner', `${robot.id} holds ${object.id}`, robot, partnersOf(stage, robot));
}

export function handoverNews({ truth, fleet }: Stage, robot: Body, carrier: Body, object: Entity): Change[] {
  if (truth.get(carrier).load)
    return tell('partner', `${robot.id} loaded ${object.id} onto ${carrier.id}`, robot, [carrier]);
  // A carrier that works with other teams' arms has nothing new to do until the cargo has been put down.
  const witnesses = fleet.lacksPartner(carrier.team) ? [] : [carrier];
  return tell('partner', `${robot.id} took ${object.id} from ${carrier.id}`, robot, witnesses);
}

/** `leavesWork`: whether a job is now ready that was not, or that the robot's hold on the object kept others from. */
export function putDownNews(
  { truth, traffic, fleet }: Stage,
  robot: Body,
  object: Entity,
  leavesWork: boolean,
): Change[] {
  const { room } = truth.get(object);
  const site = siteOf(truth, object);
  const text = `${robot.id} left ${object.id} ${site === object ? `in ${room.id}` : `at ${site.id}`}`;
  const isReleased = (other: Body): boolean =>
    other.type.carries && needsCarrier(robot.type) && fleet.lacksPartner(other.team);
  const witnesses = traffic.robotsIn(room);
  return tell('cargo', text, robot, leavesWork ? witnesses : witnesses.filter(isReleased));
}

export function displacementNews(robot: Body, displaced: Body): Change[] {
  return tell('partner', `${displaced.id} gave way to ${robot.id}`, robot, [displaced]);
}
