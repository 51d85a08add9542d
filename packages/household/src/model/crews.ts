import { mapped, type Role } from '@teamgraph/core';
import type { RobotTypeDefinition } from '../input/definitions.ts';
import { type RobotModel, toCentimetres } from './state.ts';

/** What a job asks of its crew: to move an object of some weight, or only to work a door or a switch. */
export type Demand = 'light' | 'heavy' | 'hand';

export function modelOf(definition: RobotTypeDefinition): RobotModel {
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

function lifts({ lifts }: RobotModel, demand: Demand): boolean {
  return lifts === 'heavy' || (lifts === 'light' && demand !== 'heavy');
}

export function liftersOf(types: readonly RobotModel[], demand: Demand): RobotModel[] {
  return types.filter((type) => lifts(type, demand));
}

/** Whether it can move an object only with a carrier's help. */
export function needsCarrier(type: RobotModel): boolean {
  return type.lifts !== 'nothing' && !type.movesWhileHolding;
}

function namesOf(types: readonly RobotModel[], fits: (type: RobotModel) => boolean): string[] {
  return mapped(types.filter(fits), ({ name }) => name);
}

/** An arm and a carrier, if the types hold both. */
export function pairRoles(types: readonly RobotModel[], demand: Demand): Role[] | undefined {
  const needing = namesOf(types, (type) => lifts(type, demand) && needsCarrier(type));
  const arms = needing.length > 0 ? needing : namesOf(types, (type) => lifts(type, demand));
  const carriers = namesOf(types, (type) => type.carries);
  if (arms.length === 0 || carriers.length === 0) return undefined;
  return [
    { name: 'arm', robotTypes: arms },
    { name: 'carrier', robotTypes: carriers },
  ];
}

/** The smallest crew that robots of these types can form for the demand. */
export function rolesFor(types: readonly RobotModel[], demand: Demand): Role[] | undefined {
  const robotTypes = namesOf(types, (type) => lifts(type, demand) && (demand === 'hand' || type.movesWhileHolding));
  return robotTypes.length > 0
    ? [{ name: demand === 'hand' ? 'hand' : 'mover', robotTypes }]
    : pairRoles(types, demand);
}
