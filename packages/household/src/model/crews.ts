import type { Role } from '@teamgraph/core';
import type { RobotTypeDefinition } from '../input/definitions.ts';
import { type Machine, toCentimetres } from './state.ts';

/** What a job asks of its crew: to move an object of some weight, or only to work a door or a switch. */
export type Demand = 'light' | 'heavy' | 'hand';

export function machineOf(definition: RobotTypeDefinition): Machine {
  return {
    name: definition.name,
    idPrefix: definition.idPrefix ?? definition.name.toLowerCase(),
    radius: toCentimetres(definition.radiusMetres),
    lifts: definition.lifts ?? 'nothing',
    carries: definition.carries ?? false,
    flies: definition.flies ?? false,
    movesWhileHolding: definition.movesWhileHolding ?? true,
    stepsPerMetre: definition.stepsPerMetre ?? 10,
  };
}

export function liftersOf(types: readonly Machine[], demand: Demand): Machine[] {
  return types.filter(({ lifts }) => lifts === 'heavy' || (lifts === 'light' && demand !== 'heavy'));
}

/** Whether it can move an object only with a carrier's help. */
export function needsCarrier(type: Machine): boolean {
  return type.lifts !== 'nothing' && !type.movesWhileHolding;
}

function role(name: string, types: readonly Machine[]): Role {
  return { name, robotTypes: Array.from(types, (type) => type.name) };
}

/** An arm and a carrier, if the types hold both. */
export function pairRoles(types: readonly Machine[], demand: Demand): Role[] | undefined {
  const lifters = liftersOf(types, demand);
  const arms = lifters.some(needsCarrier) ? lifters.filter(needsCarrier) : lifters;
  const carriers = types.filter((type) => type.carries);
  return arms.length > 0 && carriers.length > 0 ? [role('arm', arms), role('carrier', carriers)] : undefined;
}

/** The smallest crew that robots of these types can form for the demand. */
export function rolesFor(types: readonly Machine[], demand: Demand): Role[] | undefined {
  const alone = liftersOf(types, demand).filter((type) => demand === 'hand' || type.movesWhileHolding);
  if (alone.length === 0) return pairRoles(types, demand);
  return [role(demand === 'hand' ? 'hand' : 'mover', alone)];
}
