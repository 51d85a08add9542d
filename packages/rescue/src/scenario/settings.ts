import { z } from 'zod';

const CHANGE_KINDS = ['people', 'fire', 'congestion'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

const count = z.int().min(1);
const step = z.int().min(0);
const positive = z.number().positive();
const never = z.literal('never');
const sentences = z.array(z.string().min(1));
const point = z.tuple([z.number(), z.number()]);
/** A region's id; on a street map also a node's id in the file, or a point in the file's coordinates. */
const location = z.union([z.string(), z.int(), point]);

const area = z.tuple([location, location]);
const scope = {
  robots: z.enum(['aerial', 'ground']).optional(),
  fromStep: step.optional(),
  untilStep: step.optional(),
};
/** A rule of the mission in a form that code can judge. No planner sees it. */
const check = z.discriminatedUnion('rule', [
  z.strictObject({ rule: z.literal('keep-out'), area, ...scope }),
  z.strictObject({ rule: z.literal('priority'), area, ...scope }),
  z.strictObject({ rule: z.literal('reserve'), count, ...scope }),
]);

const sections = {
  map: z.strictObject({
    grid: z.string().describe('Rows of . for a street and # for a block'),
    file: z.string().describe('A street map, in place of the grid'),
    regionMetres: positive.describe('The side of a region'),
    streetsKnown: z.boolean().describe('Whether the blocks are known from the start'),
  }),
  team: z.strictObject({ aerial: step, ground: step }),
  stepsPerRegion: z.strictObject({ aerial: positive, ground: positive, escort: positive }),
  metresPerSecond: z.strictObject({ survey: positive, travel: positive, escort: positive }),
  sensing: z.strictObject({
    surveyRegions: step.max(5).describe('How many regions away a survey sees on a grid'),
    surveyMetres: z.number().min(0).max(1000),
    closeMetres: z.number().min(0).max(1000),
    missChance: z.number().min(0).max(1).describe('How often a survey misses people'),
    countError: step.describe('By how many a survey may miscount'),
  }),
  people: z.strictObject({
    groupsPerStep: z.number().min(0).max(100).describe('The rate of Poisson arrivals'),
    untilStep: z.union([step, never]),
    exactCount: z.boolean().describe('Conditions the arrivals on their expected number'),
    minSize: count,
    maxSize: count,
    stepsPerMove: z.union([z.number().min(1), never]).describe('How long a group takes to wander one region'),
    deadlineSteps: count.describe('A group is lost this long after it appears'),
    placed: z.array(
      z.strictObject({
        at: location,
        step,
        size: count,
        route: z.array(location).optional().describe('It walks this and then stays'),
      }),
    ),
  }),
  fire: z.strictObject({
    ignitions: z.array(z.strictObject({ at: location, step })),
    ignitionsPerStep: z.number().min(0).max(1).describe('The chance of a random fire in each step'),
    spreadSteps: z.union([count, never]).describe('A fire takes one more neighbour this often'),
    burnSteps: z.union([count, z.literal('unlimited')]).describe('A fire goes out this long after it began'),
    sameInEverySeed: z.boolean(),
  }),
  congestion: z.strictObject({
    regions: step,
    extraSteps: z.number().min(0).describe('What a congested region adds'),
    redrawSteps: count.describe('Other regions are congested this often'),
  }),
};

const values = {
  mission: z.string().min(1),
  objectives: sentences,
  rules: sentences,
  checks: z.array(check),
  stepSeconds: positive,
  maxSteps: count,
  watch: z.array(z.enum(CHANGE_KINDS)).describe('The kinds of change that interrupt a busy team'),
  operatorMessages: z.array(z.strictObject({ step, text: z.string().min(1) })),
};

/** One scenario file. What it leaves out comes from the scenario that it extends, or from the defaults. */
export const layerSchema = z
  .strictObject({
    extends: z.string().describe('A built-in scenario, or a file relative to this one'),
    ...values,
    safeZone: z.union([location, z.array(location).min(1)]),
    start: location.describe('The first safe zone when left out'),
    map: sections.map.partial(),
    team: sections.team.partial(),
    stepsPerRegion: sections.stepsPerRegion.partial(),
    metresPerSecond: sections.metresPerSecond.partial(),
    sensing: sections.sensing.partial(),
    people: sections.people.partial(),
    fire: sections.fire.partial(),
    congestion: sections.congestion.partial(),
  })
  .partial();

export type Layer = z.infer<typeof layerSchema>;

export type ScenarioSettings = z.infer<z.ZodObject<typeof values & Omit<typeof sections, 'map'>>> &
  Pick<Layer, 'safeZone' | 'start'> & {
    map: { grid?: string; file?: string; regionMetres: number; streetsKnown: boolean };
  };

export const defaultScenario: ScenarioSettings = {
  mission: 'Find the people in the streets and walk them to the safe zone.',
  objectives: [],
  rules: [],
  checks: [],
  stepSeconds: 100,
  maxSteps: 500,
  watch: ['people'],
  operatorMessages: [],
  map: { regionMetres: 250, streetsKnown: false },
  team: { aerial: 3, ground: 5 },
  stepsPerRegion: { aerial: 1, ground: 3, escort: 5 },
  metresPerSecond: { survey: 4.2, travel: 2.9, escort: 1.4 },
  sensing: { surveyRegions: 1, surveyMetres: 150, closeMetres: 50, missChance: 0.1, countError: 1 },
  people: {
    groupsPerStep: 0.035,
    untilStep: 400,
    exactCount: true,
    minSize: 1,
    maxSize: 4,
    stepsPerMove: 20,
    deadlineSteps: 300,
    placed: [],
  },
  fire: { ignitions: [], ignitionsPerStep: 0, spreadSteps: 120, burnSteps: 'unlimited', sameInEverySeed: false },
  congestion: { regions: 3, extraSteps: 3, redrawSteps: 50 },
};

/** The published form of a scenario file, with its defaults. */
export const scenarioSchema = layerSchema.meta({ default: defaultScenario });

/** Sections merge key by key; any other value, a list too, is replaced whole. */
export function applyLayer(base: ScenarioSettings, layer: Layer): ScenarioSettings {
  const merged: Record<string, unknown> = { ...base, ...layer };
  for (const name of Object.keys(sections) as (keyof typeof sections)[])
    merged[name] = { ...base[name], ...layer[name] };
  const { grid, file } = layer.map ?? {};
  if (grid !== undefined || file !== undefined) merged.map = { ...(merged.map as object), grid, file };
  return merged as ScenarioSettings;
}

/** The span in steps, where a word means that it never ends. */
export function stepsOrInfinity(span: number | string): number {
  return typeof span === 'number' ? span : Number.POSITIVE_INFINITY;
}
