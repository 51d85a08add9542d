import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRandom, simulate, worldSettingsOf } from '@teamgraph/core';
import { shape } from '@teamgraph/patterns';
import { rulePlanner } from '@teamgraph/planners';
import { onTestFinished } from 'vitest';
import { defineHouseholdTask, household } from '../src/index.ts';

export const TEAM = ['RidgebackUr', 'Jackal', 'Crazyflie'];
export const EIGHT = household.tasks.filter((name) => /\/[lh]{2}$/.test(name));

/** Two rooms side by side. Robots start in the west one. */
export const flat = {
  rooms: { west: { x: [0, 6], y: [0, 6] }, east: { x: [6, 12], y: [0, 6] } },
  furniture: {
    desk: { at: [1, 5], size: [1, 1] },
    shelf: { at: [11, 1], size: [1, 1] },
    bench: { at: [11, 5], size: [1, 1] },
  },
  starts: [[2, 1]],
};

export function flatTask(overrides = {}) {
  return defineHouseholdTask({
    scene: flat,
    objects: { cup: { weight: 'light', at: [5, 3] }, crate: { weight: 'heavy', at: [5, 1] } },
    nodes: [
      { id: 'a', goal: '(ontop cup shelf)' },
      { id: 'b', goal: '(ontop cup bench)', after: ['a'] },
      { id: 'c', goal: '(ontop crate shelf)' },
    ],
    ...overrides,
  });
}

export function parseAction(text) {
  const [verb, target] = text.split(' ');
  return verb === 'wait' ? { do: verb, steps: Number(target) } : { do: verb, target };
}

/** A world that a test drives by hand. */
export function open(task, { layout = [TEAM], seed = 1, busy = [], settings = {} } = {}) {
  const counts = new Map();
  const teams = layout.map((types, team) =>
    types.map((type) => {
      const rank = counts.get(type) ?? 0;
      counts.set(type, rank + 1);
      return { id: `${task.briefing.robotTypes.find(({ name }) => name === type).idPrefix}_${rank}`, type, team };
    }),
  );
  const robots = teams.flat();
  const world = task.withSettings(worldSettingsOf(settings)).create({
    ...worldSettingsOf(settings),
    robots,
    teams,
    seed,
    random: (concern) => createRandom(seed, concern),
    isIdle: (robot) => !busy.includes(robot),
  });

  /** Starts one action for each robot, and steps until all have ended. */
  function together(actions) {
    const outcome = { steps: 0, errors: {}, jobsDone: [], changes: [] };
    let running = Object.keys(actions).length;
    for (const [robot, text] of Object.entries(actions)) world.start(robot, parseAction(text));
    while (running > 0) {
      const { steps, ended, jobsDone = [], changes = [] } = world.step(10_000);
      outcome.steps += steps;
      outcome.jobsDone.push(...jobsDone);
      outcome.changes.push(...changes);
      for (const { robot, error } of ended) if (error) outcome.errors[robot] = error;
      running -= ended.length;
    }
    return outcome;
  }

  /** Does the actions in turn. All but the last must succeed. */
  function run(robot, ...texts) {
    let outcome = {};
    for (const text of texts) {
      if (outcome.error) throw new Error(`before "${text}": ${outcome.error.message}`);
      outcome = together({ [robot]: text });
      outcome.error = outcome.errors[robot];
    }
    return outcome;
  }

  const shapeOf = (id) => world.scene('truth').find((candidate) => candidate.id === id);
  const told = (team) =>
    world
      .observe(team)
      .describe()
      .map(({ text }) => text)
      .join('\n');
  return { world, robots, together, run, shapeOf, told };
}

/** An episode with the rule-based planner, and the errors of its failed actions. */
export async function play(task, options = {}) {
  const failures = [];
  const result = await simulate({
    environment: household,
    task: typeof task === 'string' ? await household.load(task, {}) : task,
    pattern: shape,
    planner: rulePlanner(),
    onEvent: ({ type, error }) => type === 'action' && error && error.code !== 'ABORTED' && failures.push(error),
    ...options,
  });
  return { ...result, failures };
}

/** Writes files into a folder that goes when the test ends, and gives the path of the first. */
export function save(files) {
  const folder = mkdtempSync(join(tmpdir(), 'household-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return join(folder, Object.keys(files)[0]);
}
