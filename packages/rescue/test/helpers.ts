import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type Action,
  createRandom,
  type Episode,
  type Json,
  simulate,
  type TraceEvent,
  type WorldContext,
} from '@teamgraph/core';
import { orchestrator } from '@teamgraph/patterns';
import { rulePlanner } from '@teamgraph/planners';
import { type RescueObservation, type RescueOptions, rescue } from '../src/index.ts';

const folder = mkdtempSync(join(tmpdir(), 'rescue-'));
let files = 0;

export function write(content: string | object, extension = 'yaml') {
  const file = join(folder, `${++files}.${extension}`);
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  return file;
}

/** Downtown with known streets, exact sensors, and no people, fire or congestion but those given. */
export function calmTown({ people, sensing, ...rest }: Record<string, object | string | number> = {}) {
  return write({
    extends: 'downtown',
    map: { streetsKnown: true },
    fire: { ignitions: [] },
    congestion: { regions: 0 },
    people: { groupsPerStep: 0, stepsPerMove: 'never', ...(people as object) },
    sensing: { missChance: 0, countError: 0, ...(sensing as object) },
    ...rest,
  });
}

export async function play(task: string, episode: Partial<Episode> = {}, options: RescueOptions = {}) {
  const events: TraceEvent[] = [];
  const pattern = episode.pattern ?? orchestrator;
  const result = await simulate({
    environment: rescue,
    task: await rescue.load(task, { ...pattern.environmentOptions, ...options }),
    planner: rulePlanner(),
    onEvent: (event) => events.push(event),
    ...episode,
    pattern,
  });
  const of = <Type extends TraceEvent['type']>(type: Type) =>
    events.filter((event): event is Extract<TraceEvent, { type: Type }> => event.type === type);
  return { ...result, events, of };
}

/** A world with robots `air`, `g1` and `g2`, driven by hand. With `apart`, the last two are a team of their own. */
export async function drive(
  task: string,
  options: RescueOptions = {},
  { apart = false, seed = 1, ...settings }: Partial<WorldContext> & { apart?: boolean } = {},
) {
  const team = apart ? 1 : 0;
  const robots = [
    { id: 'air', type: 'aerial', team: 0 },
    { id: 'g1', type: 'ground', team },
    { id: 'g2', type: 'ground', team },
  ];
  const loaded = await rescue.load(task, options);
  const world = await loaded.create({
    robots,
    teams: apart ? [robots.slice(0, 1), robots.slice(1)] : [robots],
    seed,
    random: (concern) => createRandom(seed, concern),
    isIdle: () => false,
    ...settings,
  });
  const events: { name: string; data?: unknown }[] = [];
  const updates: { team: number; data: Json }[] = [];
  const step = async (count = 1) => {
    const ended = [];
    for (let taken = 0; taken < count; taken++) {
      const report = await world.step(1);
      events.push(...(report.events ?? []));
      updates.push(...(report.updates ?? []));
      ended.push(...(report.ended ?? []));
    }
    return ended;
  };
  /** Runs one action to its end. */
  const act = async (robot: string, action: Action) => {
    world.start(robot, action);
    for (let steps = 1; steps < 1000; steps++) {
      const outcome = (await step()).find((ended) => ended.robot === robot);
      if (outcome) return { steps, error: outcome.error?.code };
    }
    throw new Error('the action never ended');
  };
  return { world, events, step, act, updates, see: (viewer = 0) => world.observe(viewer) as RescueObservation };
}
