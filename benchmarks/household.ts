// The household simulator: loading, whole episodes, and how its cost grows with the fleet and the task.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  definePlanner,
  formatHouseholdTask,
  generateTask,
  household,
  individual,
  type Plan,
  rulePlanner,
  shape,
  simulate,
  type Task,
} from 'teamgraph';
import { count, elapsedMs, medianMs, medianOf, type Row } from './measure.ts';

const NODES_PER_ROUTE = 10;
const EPISODE_SEEDS = 25;

/** Each team does its own route and nothing else, so what is timed is the simulator and not the sharing out. */
const ownRoute = definePlanner({
  name: 'own-route',
  plan({ robots, observation }) {
    const route = (robots[0]?.team ?? 0) + 1;
    const ids = Array.from({ length: NODES_PER_ROUTE }, (_, node) => `r${route}n${node + 1}`);
    const job = ids.map((id) => observation.job(id)).find(Boolean);
    if (!job) return { decision: {} };
    const crew = job.roles.map(({ robotTypes }) => robots.find(({ type }) => robotTypes.includes(type))?.id ?? null);
    const scheduled = observation.draft({ waits: 'until' }).add(job, crew);
    const planOf = (robot: string): Plan => ({
      robot,
      jobs: [job.id],
      actions: scheduled.filter((entry) => entry.robot === robot).map(({ action }) => action),
    });
    return { decision: { plans: crew.flatMap((robot) => (robot ? planOf(robot) : [])) } };
  },
});

async function loading(): Promise<Row[]> {
  const rows: Row[] = [];
  const builtInMs = await medianMs(() => household.load('merom/hh', {}), { runs: 21 });
  rows.push({ feature: 'Load a built-in task', size: 'merom/hh', value: builtInMs, unit: 'ms' });
  const folder = mkdtempSync(join(tmpdir(), 'teamgraph-household-'));
  try {
    for (const nodes of [100, 1000, 10_000]) {
      const options = { nodes, P: nodes / 20, C: 0.5, joins: 0.2 };
      const size = count(nodes, 'nodes');
      const name = generateTask(options).name as string;
      const file = join(folder, `${nodes}.yaml`);
      writeFileSync(file, formatHouseholdTask(generateTask(options)));
      const byNameMs = await medianMs(() => household.load(name, {}), { runs: 3 });
      rows.push({ feature: 'Generate and load a task by name', size, value: byNameMs, unit: 'ms' });
      const fromFileMs = await medianMs(() => household.load(file, {}), { runs: 3 });
      rows.push({ feature: 'Load a task file', size, value: fromFileMs, unit: 'ms' });
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  return rows;
}

async function studyEpisodes(): Promise<Row[]> {
  const names = household.tasks.filter((name) => /\/[lh]{2}$/.test(name));
  const tasks = await Promise.all(names.map((name) => household.load(name, {})));
  const planner = rulePlanner();
  const rows: Row[] = [];
  for (const robots of [3, 9, 15]) {
    const totalMs = await medianMs(async () => {
      for (const task of tasks) {
        for (let seed = 1; seed <= EPISODE_SEEDS; seed++) {
          await simulate({ environment: household, task, pattern: shape, planner, robots, seed });
        }
      }
    });
    const value = totalMs / tasks.length / EPISODE_SEEDS;
    rows.push({
      feature: 'An episode of the eight tasks, `shape`, rules',
      size: count(robots, 'robots'),
      value,
      unit: 'ms',
    });
  }
  return rows;
}

/** Gives the number of actions taken. */
async function playRoutes(task: Task): Promise<number> {
  let actions = 0;
  const { end } = await simulate({
    environment: household,
    task,
    pattern: individual,
    planner: ownRoute,
    settings: { waits: 'until', planLength: 'unlimited', latency: 0 },
    onEvent({ type }) {
      if (type === 'action') actions++;
    },
  });
  if (end !== 'completed') throw new Error(`${task.name} ended as ${end}`);
  return actions;
}

async function scale(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const robots of [15, 150, 1500]) {
    const routes = robots / 3;
    const task = await household.load(`generated:nodes=${routes * NODES_PER_ROUTE},P=${routes},C=0.5,seed=7`, {});
    const size = count(robots, 'robots');
    const microseconds = await medianOf(async () => {
      let actions = 0;
      const ms = await elapsedMs(async () => {
        for (let repeat = 0; repeat < 1500 / robots; repeat++) actions += await playRoutes(task);
      });
      return (1000 * ms) / actions;
    });
    rows.push({ feature: 'An action, planned and played, a route a team', size, value: microseconds, unit: 'µs' });
  }
  return rows;
}

export default async function benchmark(): Promise<Row[]> {
  return [...(await loading()), ...(await studyEpisodes()), ...(await scale())];
}
