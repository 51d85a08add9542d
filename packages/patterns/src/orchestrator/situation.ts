import type {
  ActionDefinition,
  Agent,
  Job,
  Observation,
  Places,
  Protocol,
  RobotId,
  RobotState,
  Section,
} from '@teamgraph/core';
import { type Area, formatArea } from './areas.ts';
import type { OrchestratorOptions } from './options.ts';
import { isHeld, type Subtask, type Subtasks } from './subtasks.ts';

const SHOWN_OLDEST = 5;
const MAX_SHOWN_SUBTASKS = 100;

export interface Delegation {
  readonly protocol: Protocol;
  readonly area: Area | undefined;
}

/** What an answer orders until another changes it. */
export interface StandingOrders {
  readonly delegated: ReadonlyMap<RobotId, Delegation>;
  readonly held: ReadonlySet<RobotId>;
  readonly avoided: readonly Area[];
}

/** What one planner call is about. A model reads it as text, and the rule-based planner as it is. */
export interface Situation {
  readonly options: OrchestratorOptions;
  readonly step: number;
  readonly observation: Observation;
  readonly robots: ReadonlyMap<RobotId, RobotState>;
  readonly subtasks: Subtasks;
  readonly protocols: readonly Protocol[];
  readonly orders: StandingOrders;
  readonly primitives: readonly ActionDefinition[];
  /** The jobs on offer. Where the orchestrator sees to coverage itself, background jobs are not among them. */
  readonly jobs: readonly Job[];
  /** Whether the call comes because every exploration route has been finished. */
  readonly routesEnded: boolean;
  capabilitiesOf(robot: RobotState): readonly string[];
}

export function canSweep({ places, jobFor }: Observation): boolean {
  return places?.sweep !== undefined && jobFor !== undefined;
}

export function offeredJobs(observation: Observation, protocols: readonly Protocol[]): readonly Job[] {
  const { jobs } = observation;
  return protocols.length > 0 || canSweep(observation) ? jobs.filter(({ background }) => !background) : jobs;
}

/** As in the paper, the primitive that orders a route is offered only where no protocol is. */
export function offeredPrimitives(
  { briefing, observation }: Agent,
  protocols: readonly Protocol[],
): readonly ActionDefinition[] {
  if (!observation.jobFor) return [];
  const withheld = protocols.length > 0 ? observation.places?.sweep?.([]).do : undefined;
  return briefing.actions.filter(({ name, isStandingOrder }) => name !== withheld && !isStandingOrder);
}

/** The places that have been seen, with the steps since, oldest first. */
export function agesOf(places: Places, step: number): { place: string; ageSteps: number }[] {
  return places.ids
    .flatMap((place) => {
      const seenStep = places.lastSeenStep(place);
      return seenStep === null ? [] : [{ place, ageSteps: step - seenStep }];
    })
    .sort((a, b) => b.ageSteps - a.ageSteps);
}

function describeCoverage({ observation: { places }, options, step }: Situation): string {
  if (!places) return '';
  const ages = agesOf(places, step);
  const unobserved = `Unobserved: ${places.ids.length - ages.length} of ${places.ids.length}.`;
  if (!options.staleness || ages.length === 0) return unobserved;
  const meanSteps = Math.round(ages.reduce((sum, { ageSteps }) => sum + ageSteps, 0) / ages.length);
  const oldest = ages.slice(0, SHOWN_OLDEST).map(({ place, ageSteps }) => `${place} (${ageSteps})`);
  return `${unobserved} Steps since the last look: mean ${meanSteps}, maximum ${ages[0]?.ageSteps}. Oldest: ${oldest.join(', ')}.`;
}

function describeSubtask(subtask: Subtask): string {
  const { id, job, crew, isStale, by, priority } = subtask;
  const after = Array.from(subtask.prerequisites, (first) => first.id);
  const state = crew ? `with ${crew.join(', ')}` : after.length > 0 ? `after ${after.join(', ')}` : 'no robot yet';
  return `${id}: ${job.id}${by ? `; by ${by}` : ''}${priority ? `; priority ${priority}` : ''}; ${state}${isHeld(subtask) ? '; cannot be cancelled' : ''}${isStale ? '; no longer a listed job' : ''}`;
}

function describeProtocols({ protocols, orders, options }: Situation): string {
  const lines = protocols.map((protocol) => {
    const members = [...orders.delegated]
      .filter(([, its]) => its.protocol === protocol)
      .map(([robot, { area }]) => (area ? `${robot} in ${formatArea(area)}` : robot));
    return `${protocol.name}: ${protocol.description} Now: ${members.join(', ') || 'nobody'}.`;
  });
  const terms = options.recall
    ? 'Delegated robots still take subtasks, and return afterwards.'
    : 'A delegated robot takes only subtasks that name it, and returns afterwards.';
  return lines.length > 0 ? [...lines, terms].join('\n') : '';
}

function describeOrders({ held, avoided }: StandingOrders): string {
  return [
    ...(held.size > 0 ? [`Holding: ${[...held].join(', ')}.`] : []),
    ...(avoided.length > 0 ? [`Avoided: ${avoided.map(formatArea).join(', ')}.`] : []),
  ].join('\n');
}

/** The orchestrator's part of the Markovian summary. The rest, such as the map and the failures, is in any request. */
export function describeSituation(situation: Situation): Section[] {
  const { subtasks } = situation;
  const open = [...subtasks.open.values()];
  const lines = open.slice(0, MAX_SHOWN_SUBTASKS).map(describeSubtask);
  if (open.length > lines.length) lines.push(`${open.length - lines.length} more are open.`);
  return [
    { title: 'Coverage', text: describeCoverage(situation) },
    { title: 'Protocols', text: describeProtocols(situation) },
    { title: 'Standing orders', text: describeOrders(situation.orders) },
    { title: 'Open subtasks', text: [...lines, ...subtasks.notes].join('\n') || 'None.' },
  ];
}
