import {
  defaultSettings,
  InputError,
  type Json,
  type Place,
  type Task,
  teamsOf,
  type World,
  type WorldContext,
} from '@teamgraph/core';
import { boundSteps } from './bound/bound.ts';
import { briefingOf } from './briefing.ts';
import { participation } from './goals/participation.ts';
import { type Demand, liftersOf, rolesFor } from './model/crews.ts';
import { Fleet, startingStates } from './model/fleet.ts';
import { findSpot } from './model/geometry.ts';
import { listAt } from './model/lists.ts';
import { atSpeeds } from './model/pace.ts';
import { type Body, type Entity, type RobotModel, type State, siteOf } from './model/state.ts';
import type { Scenario } from './world/state.ts';
import { HouseholdWorld } from './world/world.ts';

const MAX_LISTED_NOTES = 10;

export interface TaskSource {
  readonly name: string;
  readonly mission: string;
  readonly scenario: Scenario;
  /** The layout of one episode, which may be `scenario`. */
  scenarioFor(seed: number, varyLayout: boolean): Scenario;
  /** Where an object is written down. */
  placeOfObject?(id: string): Place;
  readonly place: Place;
  readonly files: readonly string[];
  readonly notes?: readonly string[];
  readonly info?: Readonly<Record<string, Json>>;
  readonly defaultRobots?: number;
  readonly maxSteps?: number;
}

/** What a fleet's episodes share, for one layout and one set of speeds. */
interface Deployment {
  readonly scenario: Scenario;
  readonly fleet: Fleet;
  readonly starts: readonly State[];
  readonly boundSteps: number;
}

const deployments = new WeakMap<Scenario, Map<string, Deployment>>();

/** Throws if robots of the `available` types cannot do some job, and names a type that is missing. */
function checkCrews(scenario: Scenario, available: readonly RobotModel[], place: Place): void {
  const needed = scenario.goals.jobs.filter(({ isNeedless }) => !isNeedless).reverse();
  for (const [demand, job] of new Map(needed.map((each) => [each.demand, each]))) {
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

/** Throws if a hidden object lies where walls and furniture let no robot that could move it get at it. */
function checkHidden({ house, types }: Scenario, placeOf: (id: string) => Place): void {
  for (const object of house.hidden) {
    const from = house.get(siteOf(house, object));
    const lifters = liftersOf(types, object.heavy ? 'heavy' : 'light');
    if (lifters.length === 0 || lifters.some((type) => findSpot({ type, from, room: from.room, target: from }, [])))
      continue;
    throw new InputError(
      `${object.id} is hidden where no robot can go: walls and furniture in ${from.room.id} leave no spot in reach of it`,
      placeOf(object.id),
    );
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

function deploy(layout: Scenario, context: WorldContext, place: Place): Deployment {
  const scenario = { ...layout, ...atSpeeds(layout.types, context) };
  const fleet = Fleet.of(scenario.house, scenario.types, context.robots);
  const starts = startsOf(fleet, scenario, place);
  return { scenario, fleet, starts, boundSteps: boundSteps(scenario, fleet, starts) };
}

function createWorld(layout: Scenario, context: WorldContext, place: Place): World {
  const { robots, robotMetresPerSecond, handActionSeconds } = context;
  const key = `${robotMetresPerSecond} ${handActionSeconds} ${robots.map(({ id, type, team }) => `${id} ${type} ${team}`)}`;
  const byKey = deployments.get(layout) ?? new Map<string, Deployment>();
  const deployment = byKey.get(key) ?? deploy(layout, context, place);
  deployments.set(layout, byKey.set(key, deployment));
  return new HouseholdWorld(deployment.scenario, deployment.fleet, deployment.starts, context, deployment.boundSteps);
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
  checkHidden(scenario, source.placeOfObject ?? (() => place));
  checkAccess(scenario, place);
  const { nodes, edges, layers, P, C } = participation(goals, types);
  const arrivals = goals.nodes.filter(({ releaseStep }) => releaseStep > 0).length;
  const deadlines = goals.nodes.filter(({ deadlineStep }) => deadlineStep !== undefined).length;
  const lastReleaseStep = goals.nodes.reduce((last, { releaseStep }) => Math.max(last, releaseStep), 0);
  const task: Task = {
    name,
    briefing: briefingOf(scenario, source.mission, false),
    maxSteps: maxSteps ?? lastReleaseStep + defaultSettings.maxSteps,
    defaultRobots: source.defaultRobots ?? types.length,
    files,
    notes: [...(source.notes ?? []), ...freeGoalNotes(scenario)],
    needsLocalKnowledge: house.hidden.size > 0 || goals.nodes.some(({ announcedTo }) => announcedTo !== undefined),
    info: {
      P,
      C,
      nodes,
      edges,
      layers,
      rooms: house.rooms.length,
      objects: house.objects.length,
      heavyObjects: house.objects.filter(({ heavy }) => heavy).length,
      ...(house.hidden.size > 0 && { hiddenObjects: house.hidden.size }),
      ...(arrivals > 0 && { arrivals }),
      ...(deadlines > 0 && { deadlines }),
      robotTypes: types.map((type) => type.name),
      ...source.info,
    },
    teams: teamsOf(...types.map((type) => type.name)),
    create: (context) => createWorld(source.scenarioFor(context.seed, context.varyLayout), context, place),
    withSettings(settings) {
      const speeds = atSpeeds(types, settings);
      const isLocal = settings.knowledge !== 'given';
      if (!isLocal && speeds.types === types && speeds.pace.handSteps === 1) return this;
      return {
        ...task,
        // A caller may have wrapped the task, and replaced some of its members.
        ...this,
        briefing: briefingOf({ ...scenario, ...speeds }, this.briefing.mission, isLocal),
        // Slower robots stretch the work, but not the wait for the last arrival.
        maxSteps: (this.maxSteps ?? 0) + (speeds.pace.slowdown - 1) * (maxSteps ?? defaultSettings.maxSteps),
        withSettings: this.withSettings?.bind(this),
      };
    },
  };
  return task;
}
