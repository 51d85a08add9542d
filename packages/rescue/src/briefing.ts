import type { ActionDefinition, Briefing } from '@teamgraph/core';
import { MAX_SEARCH_RADIUS } from './belief/orders.ts';
import { AERIAL, GROUND } from './belief/semantic-map.ts';
import type { Scenario } from './scenario/scenario.ts';

const IDLE_STEPS = 10;
const region = { kind: 'id' } as const;

function actions(aerialEscorts: boolean): ActionDefinition[] {
  return [
    { name: 'go_to', description: 'Go there.', arguments: { region } },
    {
      name: 'inspect',
      description: 'Go there and look closely.',
      arguments: { region },
    },
    {
      name: 'escort',
      description: 'Go there and walk one group to the safe zone.',
      arguments: { report: { kind: 'id' } },
      ...(!aerialEscorts && { robotTypes: [GROUND] }),
    },
    {
      name: 'local_search',
      description: 'Search the streets around it until people are found.',
      arguments: { region, radius: { kind: 'integer', min: 1, max: MAX_SEARCH_RADIUS } },
    },
    {
      name: 'explore',
      description: 'Look at a list of regions, nearest first, skipping those seen meanwhile. Aerial robots survey.',
      arguments: { regions: { kind: 'ids' } },
    },
    {
      name: 'keep_out',
      description: 'From now on, stay out of the rectangle with these corners.',
      arguments: { corner: region, opposite: region },
      isStandingOrder: true,
    },
    { name: 'lift_keep_outs', description: 'Go anywhere again.', arguments: {}, isStandingOrder: true },
  ];
}

/** What responders know of their robots and of people. It holds no arrival times, places or rates. */
function worldRules({ settings, city }: Scenario): string[] {
  const { stepsPerRegion: steps, metresPerSecond: speeds, sensing, people } = settings;
  const isGrid = city.kind === 'grid';
  const wideView = sensing.surveyRegions > 0 ? `regions up to ${sensing.surveyRegions} away` : 'its own region';
  return [
    'Groups of people keep appearing, and wander slowly along the streets.',
    `A group is lost ${people.deadlineSteps} steps after it appears, or when fire reaches it.`,
    isGrid
      ? `Steps per region: aerial ${steps.aerial}, ground ${steps.ground}, any escort ${steps.escort}.`
      : `Metres a second: survey ${speeds.survey}, travel ${speeds.travel}, escort ${speeds.escort}.`,
    'Ground robots and escorts keep to streets, out of fire, and are slowed by congestion.',
    `A surveying aerial robot sees ${isGrid ? wideView : `${sensing.surveyMetres} m`}, but may miss or miscount people.`,
    `Otherwise a robot sees ${isGrid ? 'its own region' : `${sensing.closeMetres} m`} exactly. Only ground robots tell groups apart, so two reports may be one group.`,
    'An escort takes one group, and leaves it if given another action.',
  ];
}

export function createBriefing(scenario: Scenario, aerialEscorts: boolean, mission: string | undefined): Briefing {
  const { settings } = scenario;
  return {
    mission: mission ?? [settings.mission, ...settings.objectives, ...settings.rules].join(' '),
    rules: worldRules(scenario),
    robotTypes: [
      {
        name: AERIAL,
        description: `Flies over blocks and fire${aerialEscorts ? ', and can escort' : ''}.`,
        capabilities: aerialEscorts ? ['flies', 'escorts'] : ['flies'],
      },
      { name: GROUND, description: 'Drives on streets, and escorts.', capabilities: ['escorts'] },
    ],
    actions: actions(aerialEscorts),
    stepSeconds: settings.stepSeconds,
    idleSteps: IDLE_STEPS,
  };
}
