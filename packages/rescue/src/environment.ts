import { defineEnvironment, findName, InputError, type Task, validate } from '@teamgraph/core';
import { readTextFile } from '@teamgraph/core/files';
import { z } from 'zod';
import { AERIAL, GROUND } from './belief/semantic-map.ts';
import { createBriefing } from './briefing.ts';
import { rescueMetrics } from './metrics.ts';
import { beliefPatrol } from './patrol/belief-patrol.ts';
import { findScenario, SCENARIOS } from './scenario/layers.ts';
import { loadScenario } from './scenario/scenario.ts';
import type { ScenarioSettings } from './scenario/settings.ts';
import { createWorld } from './world.ts';

const optionsSchema = z.strictObject({
  mission: z.string().min(1).optional().describe('Replaces the scenario’s mission, objectives and rules'),
  aerialEscorts: z.boolean().default(true).describe('Whether aerial robots may escort people too'),
  patrolStepsPerMove: z.number().positive().default(20).describe('How slowly belief patrol assumes that people wander'),
  patrolMissChance: z
    .number()
    .min(0)
    .max(1)
    .default(0.1)
    .describe('How often belief patrol assumes that a survey misses'),
});

export type RescueOptions = z.input<typeof optionsSchema>;

/** One team for each aerial robot, with the ground robots dealt out among them. */
function teamsOf(robots: number, team: ScenarioSettings['team']): string[][] {
  if (!Number.isInteger(robots) || robots < 1) throw new InputError(`rescue needs at least 1 robot, not ${robots}`);
  const teamsOfThree = Math.ceil(robots / 3);
  const aerial = robots === team.aerial + team.ground ? team.aerial : Math.min(teamsOfThree, robots - 1);
  const teams = Array.from({ length: aerial || teamsOfThree }, (): string[] => (aerial > 0 ? [AERIAL] : []));
  for (let ground = 0; ground < robots - aerial; ground++) teams[ground % teams.length]?.push(GROUND);
  return teams;
}

/** Long enough for a first rescue by robots that start in a safe zone. Later steps are much like these. */
const CHECK_STEPS = 120;
/** Keys that no other world's task files have. */
const SCENARIO_KEY = /(?:^|[{,])\s*"?(?:extends|safeZone)"?\s*:/im;

function isTaskFile(file: string): boolean {
  return /\.(graphml|geojson|osm|pbf)$/i.test(file) || SCENARIO_KEY.test(readTextFile(file));
}

/** Search and rescue in a burning town, after Mendoza et al. */
export const rescue = defineEnvironment<RescueOptions>({
  name: 'rescue',
  description: 'Aerial and ground robots find people in a burning town and escort them to safety',
  version: 2,
  tasks: SCENARIOS,
  isTaskFile,
  defaultPattern: 'orchestrator',
  checkTasks: SCENARIOS.slice(0, 1),
  options: optionsSchema,
  metrics: rescueMetrics,
  async load(task, options): Promise<Task> {
    const { mission, aerialEscorts, patrolStepsPerMove, patrolMissChance } = validate(optionsSchema, options ?? {});
    const builtInFolder = new URL('../scenarios/', import.meta.url);
    const scenario = await loadScenario(findScenario(task, builtInFolder), builtInFolder);
    const { settings, city, blocks, safeZones, start, files, notes } = scenario;
    return {
      name: findName(task, SCENARIOS) ?? task,
      briefing: createBriefing(scenario, aerialEscorts, mission),
      defaultRobots: settings.team.aerial + settings.team.ground,
      maxSteps: settings.maxSteps,
      checkSteps: Math.min(settings.maxSteps, safeZones.includes(start) ? CHECK_STEPS : 2 * CHECK_STEPS),
      teams: (robots) => teamsOf(robots, settings.team),
      create: (context) => createWorld(scenario, aerialEscorts, context),
      files,
      notes,
      info: {
        map: city.kind,
        regions: city.regions.length,
        streetRegions: city.regions.length - blocks.size,
        safeZones: safeZones.map(({ id }) => id),
        start: start.id,
      },
      needsLanguage: scenario.checks.length > 0,
      operatorMessages: settings.operatorMessages,
      protocols: [beliefPatrol({ stepsPerMove: patrolStepsPerMove, missChance: patrolMissChance })],
    };
  },
});
