import { InputError, type Json, type Place, type Task, teamsOf, type World, type WorldContext } from '@teamgraph/core';
import { briefingOf } from './briefing.ts';
import type { JobSpec } from './goals/goals.ts';
import { participation } from './goals/participation.ts';
import { type Demand, liftersOf, rolesFor } from './model/crews.ts';
import { Fleet, startingStates } from './model/fleet.ts';
import { findSpot } from './model/geometry.ts';
import { listAt } from './model/lists.ts';
import { type Body, type Entity, type RobotModel, type State, siteOf } from './model/state.ts';
import type { Scenario } from './world/state.ts';
import { HouseholdWorld } from './world/world.ts';

const MAX_LISTED_NOTES = 10;

export interface TaskSource {
  readonly name: string;
  readonly mission: string;
  readonly scenario: Scenario;
  /** For a task that each seed lays out anew. */
  scenarioFor?(seed: number): Scenario;
  readonly place: Place;
  readonly files: readonly string[];
  readonly notes?: readonly string[];
  readonly info?: Readonly<Record<string, Json>>;
  readonly defaultRobots?: number;
  readonly maxSteps?: number;
}

/** What is worked out once for all the episodes of a scenario. */
interface Prepared {
  /** A job of each kind that there is. */
  readonly demands: Map<Demand, JobSpec>;
  /** By the types of a fleet's robots. */
  readonly starts: Map<string, State[]>;
}

const preparations = new WeakMap<Scenario, Prepared>();

function prepared(scenario: Scenario): Prepared {
  let preparation = preparations.get(scenario);
  if (!preparation) {
    const needed = scenario.goals.jobs.filter(({ isNeedless }) => !isNeedless);
    preparation = { demands: new Map(needed.reverse().map((job) => [job.demand, job])), starts: new Map() };
    preparations.set(scenario, preparation);
  }
  return preparation;
}

/** Throws if robots of the `available` types cannot do some job, and names a type that is missing. */
function checkCrews(scenario: Scenario, available: readonly RobotModel[], place: Place): void {
  for (const [demand, job] of prepared(scenario).demands) {
    if (rolesFor(available, demand)) continue;
    const isMissing = (names: readonly string[]): boolean => !available.some(({ name }) => names.includes(name));
    const missing = rolesFor(scenario.types, demand)?.filter(({ robotTypes }) => isMissing(robotTypes));
    const ability =
      liftersOf(available, demand).length > 0 ? 'carries' : `lifts ${demand === 'heavy' ? 'heavy ' : ''}objects`;
    const need = missing?.map(({ robotTypes }) => `a ${robotTypes.join(' or ')}`).join(' and ');
    throw new InputError(
      `no robot can do ${job.id}, ${job.text}: it needs ${need ?? `a robot type that ${ability}`}`,
      place,
    );
  }
}

/** Throws if walls and furniture leave a robot that a job needs no spot in reach of the job's things. */
function checkAccess({ house, goals, types }: Scenario, place: Place): void {
  const checked = new Map<Entity, Demand[]>();
  for (const { id, object, target, demand } of goals.jobs) {
    for (const site of [siteOf(house, object), siteOf(house, target)]) {
      if (checked.get(site)?.includes(demand)) continue;
      listAt(checked, site).push(demand);
      const from = house.get(site);
      const fits = (type: RobotModel): boolean => !!findSpot({ type, from, room: from.room, target: from }, []);
      for (const { robotTypes } of rolesFor(types, demand) ?? []) {
        if (types.some((type) => robotTypes.includes(type.name) && fits(type))) continue;
        const cause = `walls and furniture leave a ${robotTypes.join(' or ')} no spot in reach of ${site.id}`;
        throw new InputError(`${id} cannot be done: ${cause}`, place);
      }
    }
  }
}

/** Where the fleet's robots start, in its order. Throws if they cannot do the task. */
function startsOf({ bodies }: Fleet, scenario: Scenario, place: Place): State[] {
  const byType = new Map<RobotModel, Body[]>(scenario.types.map((type) => [type, []]));
  for (const body of bodies) listAt(byType, body.type).push(body);
  const counts = new Map([...byType].map(([type, { length }]) => [type, length]));
  checkCrews(
    scenario,
    scenario.types.filter((type) => counts.get(type)),
    place,
  );
  const states = startingStates(scenario.house, counts);
  return bodies.map(({ type }) => states.get(type)?.shift() as State);
}

function createWorld(scenario: Scenario, context: WorldContext, place: Place): World {
  const fleet = new Fleet(scenario.house, scenario.types, context.robots);
  const key = fleet.bodies.map(({ type }) => type.name).join();
  const { starts } = prepared(scenario);
  const states = starts.get(key) ?? startsOf(fleet, scenario, place);
  starts.set(key, states);
  return new HouseholdWorld(scenario, fleet, states, context);
}

function freeGoalNotes({ goals }: Scenario): string[] {
  const free = goals.nodes.filter(({ isFree }) => isFree);
  const notes = free
    .slice(0, MAX_LISTED_NOTES)
    .map(({ id, text }) => `${goals.isOrdered ? `${id}, ${text},` : text} holds at step 0 and earns no progress`);
  if (free.length > MAX_LISTED_NOTES) notes.push(`${free.length - MAX_LISTED_NOTES} more goals hold at step 0`);
  return notes;
}

export function createTask(source: TaskSource): Task {
  const { name, scenario, place, files, maxSteps } = source;
  const { house, goals, types } = scenario;
  checkCrews(scenario, types, place);
  checkAccess(scenario, place);
  const { nodes, edges, layers, P, C } = participation(goals, types);
  return {
    name,
    briefing: briefingOf(scenario, source.mission),
    defaultRobots: source.defaultRobots ?? types.length,
    maxSteps,
    files,
    notes: [...(source.notes ?? []), ...freeGoalNotes(scenario)],
    info: {
      P,
      C,
      nodes,
      edges,
      layers,
      rooms: house.rooms.length,
      objects: house.objects.length,
      heavyObjects: house.objects.filter(({ heavy }) => heavy).length,
      robotTypes: types.map((type) => type.name),
      ...source.info,
    },
    teams: teamsOf(...types.map((type) => type.name)),
    create: (context) => createWorld(source.scenarioFor?.(context.seed) ?? scenario, context, place),
  };
}
