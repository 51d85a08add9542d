import type { ActionDefinition, Briefing, RobotType } from '@teamgraph/core';
import { needsCarrier } from './model/crews.ts';
import { REACH_CM } from './model/geometry.ts';
import { STEP_SECONDS } from './model/pace.ts';
import type { Verb } from './model/rules.ts';
import { type RobotModel, toMetres } from './model/state.ts';
import { CONDITIONS } from './model/waiting.ts';
import type { Scenario } from './world/state.ts';

const DESCRIPTIONS: Record<Verb, string> = {
  navigate_to: 'go to the nearest free spot in reach of where the target is known to be at departure',
  grasp: 'pick up an object',
  place_on_top: 'put the held object on the target, or on the floor of the named room',
  load_onto: 'put the held object on an empty carrier',
  unload_from: 'take the object from a carrier into the hand',
  place_inside: 'put the held object in the target',
  place_next_to: 'put the held object beside, and touching, the target',
  place_under: 'put the held object under the target',
  open: 'open it',
  close: 'close it',
  toggle_on: 'switch it on',
  toggle_off: 'switch it off',
};

export const EXTENDED_VERBS = Object.keys(DESCRIPTIONS) as Verb[];
/** The action table of the SHAPE study. */
export const BASIC_VERBS: readonly Verb[] = ['navigate_to', 'grasp', 'place_on_top', 'load_onto', 'unload_from'];

function robotTypeOf(type: RobotModel): RobotType {
  const { name, idPrefix, lifts, carries, flies, stepsPerMetre } = type;
  const traits = [
    flies && 'flies',
    lifts !== 'nothing' && `lifts ${lifts === 'heavy' ? 'light and heavy' : 'light'} objects`,
    needsCarrier(type) && 'cannot navigate while it holds one',
    carries && 'carrier with no hand, takes one object',
    `${stepsPerMetre} steps per metre`,
  ];
  const capabilities = [flies && 'flies', lifts !== 'nothing' && 'lifts', carries && 'carries'];
  return {
    name,
    idPrefix,
    description: traits.filter(Boolean).join(', '),
    capabilities: capabilities.filter((capability) => capability !== false),
  };
}

export function briefingOf(
  { house, types, verbs, goals, pace }: Scenario,
  mission: string,
  isLocal: boolean,
): Briefing {
  const withHand = types.filter(({ lifts }) => lifts !== 'nothing').map(({ name }) => name);
  const usesCarriers = types.some(needsCarrier) && types.some(({ carries }) => carries);
  const actionRules = [
    `Hand actions take ${pace.handSteps === 1 ? '1 step' : `${pace.handSteps} steps`} and need the target in reach: in the same room, at most ${toMetres(REACH_CM)} m from edge to edge (coordinates are centres). An object on furniture is in reach when the furniture is.`,
    'Trips are straight lines, and a robot moves only when its trip ends. A hand holds one object, and only holding or carrying it claims it.',
    usesCarriers &&
      'An arm moves an object with a carrier of any team: both navigate to it, the arm grasps and loads it, both navigate to the destination, the arm unloads and places it. Each must wait for the other. If the carrier is not in the arm’s reach, it must navigate_to the arm once that has arrived.',
    verbs.includes('open') && 'Contents move with their container. A closed one must be opened to reach into it.',
    'You see objects and other robots only in rooms where your robots are.',
  ].filter((rule) => rule !== false);
  const jobRules = [
    goals.isOrdered
      ? 'A job is credited when its goal holds after its predecessors are credited, and stays so.'
      : 'The mission is done when its whole goal holds at once. The jobs are one way to get there.',
    isLocal
      ? 'You learn that another team has done a job only when you see its object or are told.'
      : 'You learn at once of every job that is done.',
    isLocal &&
      house.hidden.size > 0 &&
      'Some objects have not been found. A robot that enters a room finds all that are in it.',
    goals.nodes.some(({ releaseStep, announcedTo }) => releaseStep > 0 || (isLocal && announcedTo !== undefined)) &&
      `More jobs may arrive${isLocal ? ', and only one agent may be told of each' : ''}.`,
    goals.nodes.some(({ deadlineStep }) => deadlineStep !== undefined) &&
      'A job that is not done by its deadline is lost, with the jobs after it.',
  ].filter((rule) => rule !== false);
  const actionOf = (name: Verb): ActionDefinition => ({
    name,
    description: DESCRIPTIONS[name],
    arguments: { target: { kind: 'id' } },
    ...(name !== 'navigate_to' && { robotTypes: withHand }),
  });
  return {
    mission,
    rules: [...actionRules, ...jobRules],
    jobRules,
    robotTypes: types.map(robotTypeOf),
    actions: verbs.map(actionOf),
    conditions: CONDITIONS,
    stepSeconds: STEP_SECONDS,
    idleSteps: pace.idleSteps,
  };
}
