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

export function handoverNews({ truth }: Stage, robot: Body, carrier: Body, object: Entity): Change[] {
  const text = `${robot.id} ${truth.get(carrier).load ? `loaded ${object.id} onto` : `took ${object.id} from`} ${carrier.id}`;
  return tell('partner', text, robot, [carrier]);
}

export function putDownNews({ truth, traffic }: Stage, robot: Body, object: Entity): Change[] {
  const { room } = truth.get(object);
  const site = siteOf(truth, object);
  const text = `${robot.id} left ${object.id} ${site === object ? `in ${room.id}` : `at ${site.id}`}`;
  return tell('cargo', text, robot, traffic.robotsIn(room));
}

export function displacementNews(robot: Body, displaced: Body): Change[] {
  return tell('partner', `${displaced.id} gave way to ${robot.id}`, robot, [displaced]);
}
