import { z } from 'zod';

export const CHANGE_KINDS = ['people', 'fire', 'congestion'] as const;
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
  map: z.strictObject({ grid: z.string(), file: z.string(), regionMetres: positive, streetsKnown: z.boolean() }),
  team: z.strictObject({ aerial: step, ground: step }),
  stepsPerRegion: z.strictObject({ aerial: positive, ground: positive, escort: positive }),
  metresPerSecond: z.strictObject({ survey: positive, travel: positive, escort: positive }),
  sensing: z.strictObject({
    surveyRegions: step.max(5),
    surveyMetres: z.number().min(0).max(1000),
    closeMetres: z.number().min(0).max(1000),
    missChance: z.number().min(0).max(1),
    countError: step,
  }),
  people: z.strictObject({
    groupsPerStep: z.number().min(0).max(100),
    untilStep: z.union([step, never]),
    exactCount: z.boolean(),
    minSize: count,
    maxSize: count,
    stepsPerMove: z.union([z.number().min(1), never]),
    deadlineSteps: count,
    placed: z.array(z.strictObject({ at: location, step, size: count, route: z.array(location).optional() })),
  }),
  fire: z.strictObject({
    ignitions: z.array(z.strictObject({ at: location, step })),
    ignitionsPerStep: z.number().min(0).max(1),
    spreadSteps: z.union([count, never]),
    burnSteps: z.union([count, z.literal('unlimited')]),
    sameInEverySeed: z.boolean(),
  }),
  congestion: z.strictObject({ regions: step, extraSteps: z.number().min(0), redrawSteps: count }),
};

const values = {
  mission: z.string().min(1),
  objectives: sentences,
  rules: sentences,
  checks: z.array(check),
  stepSeconds: positive,
  maxSteps: count,
  watch: z.array(z.enum(CHANGE_KINDS)),
  operatorMessages: z.array(z.strictObject({ step, text: z.string().min(1) })),
};

/** One scenario file. What it leaves out comes from the scenario that it extends, or from the defaults. */
export const layerSchema = z
  .strictObject({
    extends: z.string(),
    ...values,
    safeZone: z.union([location, z.array(location).min(1)]),
    start: location,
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
