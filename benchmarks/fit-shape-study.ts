// `npm run fit:shape-study`: fits the surrogate's built-in profile to the SHAPE study's `merom` rows, writes it, and
// with `-- --test` sets it beside the `beechwood` rows instead, which the fit never reads. It resumes if stopped.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { randomNormal } from 'd3-random';
import { mean, rootMeanSquare } from 'simple-statistics';
import { createRandom, groupSamples, loadResults, runBench, type Sample, summarize } from 'teamgraph';
import { stringify } from 'yaml';

const pathOf = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));
const PROFILE_FILE = pathOf('packages/planners/profiles/shape-study.yaml');
const RESULTS = pathOf('results/fit-shape-study');

/** The eight free numbers, each with the range in which it is looked for, on a log scale. */
const RANGES = {
  overlook: [0.005, 0.5],
  misassign: [0.002, 0.2],
  falseClaim: [0.002, 0.2],
  wrongAction: [0.005, 0.5],
  padWait: [0.02, 1],
  padSteps: [20, 600],
  cutWait: [0.01, 1],
  randomChoice: [0.05, 1],
} as const;
const GENERATIONS = 8;
const POPULATION = 20;
const ELITE = 5;
const SEEDS = 3;
const TEST_SEEDS = 30;
/** An error of this size in completion weighs as much as this factor in steps. */
const COMPLETION_UNIT = 0.1;
const STEPS_UNIT = 1.5;

type Row = [task: string, robots: number, pattern: string, completionRate: number, steps: number];
type Point = readonly number[];

function publishedRows(house: string): Row[] {
  const { tables } = JSON.parse(readFileSync(pathOf('packages/viewer/src/results/published.json'), 'utf8'));
  const { rows } = tables.find(({ preset }: { preset: string }) => preset === 'shape-paper') as { rows: Row[] };
  return rows.filter(([task]) => task.startsWith(house));
}

async function play(rows: readonly Row[], folder: string, overrides: object): Promise<readonly Sample[]> {
  const out = join(RESULTS, folder);
  const tasks = [...new Set(rows.map(([task]) => task))];
  await runBench({ experiment: 'shape-paper', out, overrides: { planner: 'surrogate', tasks, ...overrides } });
  return loadResults(out, { metrics: ['completionRate', 'steps'] }).samples;
}

/** The mean absolute error in completion, and the geometric mean of the factor by which steps are off. */
function errorsOf(samples: readonly Sample[], rows: readonly Row[]): { completion: number; steps: number } {
  const errors = rows.map(([task, robots, pattern, completionRate, steps]) => {
    const cell = samples.filter((one) => one.task === task && one.robots === robots && one.pattern === pattern);
    const meanOf = (metric: string): number => summarize(cell, metric).mean ?? 0;
    return {
      completion: Math.abs(meanOf('completionRate') - completionRate),
      steps: Math.abs(Math.log(meanOf('steps') / steps)),
    };
  });
  return {
    completion: mean(errors.map((one) => one.completion)),
    steps: Math.exp(mean(errors.map((one) => one.steps))),
  };
}

/** A point of the unit cube as a profile. */
function profileAt(point: Point): Record<string, number> {
  const entries = Object.entries(RANGES).map(([key, [least, most]], at) => [
    key,
    Number((least * (most / least) ** (point[at] ?? 0)).toPrecision(2)),
  ]);
  return Object.fromEntries(entries);
}

/** The cross-entropy method: each generation is drawn around the best of the last, and plays seeds of its own. */
async function fitProfile(): Promise<void> {
  const rows = publishedRows('merom');
  const normal = randomNormal.source(createRandom(1, 'fit').next)();
  let centre: Point = Object.keys(RANGES).map(() => 0.5);
  let spread: Point = centre.map(() => 0.3);
  for (let generation = 0; generation < GENERATIONS; generation++) {
    const points = Array.from({ length: POPULATION }, () =>
      centre.map((value, at) => Math.min(1, Math.max(0, value + (spread[at] ?? 0) * normal()))),
    );
    const variants = points.map((point, index) => ({ label: String(index), surrogate: profileAt(point) }));
    const samples = await play(rows, `generation-${generation}`, {
      variants,
      seeds: SEEDS,
      firstSeed: 1001 + generation * SEEDS,
    });
    const scored = groupSamples(samples, ['variant']).map((group, index) => {
      const { completion, steps } = errorsOf(group.samples, rows);
      return {
        point: points[index] as Point,
        completion,
        steps,
        loss: completion / COMPLETION_UNIT + Math.log(steps) / Math.log(STEPS_UNIT),
      };
    });
    const elite = scored.sort((first, second) => first.loss - second.loss).slice(0, ELITE);
    // Measured from the old centre, the spread stays wide for as long as the centre is moving.
    spread = centre.map((value, at) => rootMeanSquare(elite.map(({ point }) => (point[at] ?? 0) - value)));
    centre = centre.map((_, at) => mean(elite.map(({ point }) => point[at] ?? 0)));
    console.log(
      `generation ${generation}: best ${elite[0]?.completion.toFixed(3)} and ${elite[0]?.steps.toFixed(2)}`,
      JSON.stringify(profileAt(centre)),
    );
  }
  const description =
    'Fitted to the merom rows of the SHAPE study by "npm run fit:shape-study". It is no measurement of a model';
  writeFileSync(PROFILE_FILE, stringify({ description, ...profileAt(centre) }, { lineWidth: 0 }));
}

async function testProfile(): Promise<void> {
  for (const house of ['merom', 'beechwood']) {
    const rows = publishedRows(house);
    const samples = await play(rows, house, { surrogate: PROFILE_FILE, seeds: TEST_SEEDS });
    const { completion, steps } = errorsOf(samples, rows);
    console.log(
      `${house}: completion is off by ${completion.toFixed(3)}, and steps by a factor of ${steps.toFixed(2)}`,
    );
  }
}

await (process.argv.includes('--test') ? testProfile() : fitProfile());
