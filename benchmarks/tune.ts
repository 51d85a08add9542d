// How near `tune` comes to the best of a full grid, and how often it claims a gain that is not there. Nothing here
// depends on the machine's speed.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { groupSamples, isLimited, summarize } from '@teamgraph/statistics';
import { loadResults, type TuneReport } from '@teamgraph/sweeps';
import { type Benchmark, count, type Row } from './measure.ts';
import { todaysBin } from './released.ts';

const FRESH = { firstSeed: 1001, seeds: 200 };
const RUNS_WITHOUT_DIFFERENCE = 100;

/** 1,000 settings each, on 10 seeds. */
const SPACES = {
  '`shape` with lost messages': {
    objective: 'missionSeconds',
    fixed: { tasks: 'merom/hh', robots: 9, patterns: 'shape', messageLoss: 0.2, mistakeRate: 0.1 },
    axes: {
      planLength: { min: 2, max: 20, step: 2 },
      notifyBudget: [0, 1, 2, 3, 4],
      resendSeconds: [0.5, 1, 2, 4, 8],
      replan: ['team', 'job'],
      waits: ['timed', 'until'],
    },
  },
  '`lease` with slips': {
    objective: 'steps',
    fixed: { tasks: 'beechwood/lh', robots: 9, patterns: 'lease', mistakeRate: 0.3, precheck: false },
    axes: {
      planLength: { min: 3, max: 30, step: 3 },
      jobsPerPlan: [1, 2, 3, 6, 12],
      alarmSteps: [25, 50, 100, 200, 400],
      byCost: [true, false],
      waits: ['timed', 'until'],
    },
  },
};

/** Each `salt` gives an agent other random pauses, of the same distribution. */
const SALTED_PATTERN = `import { definePattern, z } from 'teamgraph';
export default definePattern({
  name: 'salted',
  options: z.strictObject({ salt: z.int().default(0) }),
  async turn(agent, { options }) {
    const draws = Array.from({ length: 64 }, () => agent.random.next());
    await agent.pause(10 * draws[options.salt]);
    return (await agent.decide()).plans;
  },
});`;

const benchmark: Benchmark = async () => {
  const folder = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  const out = join(folder, 'out');
  const teamgraph = (command: string, experiment: object, ...more: string[]): string => {
    rmSync(out, { recursive: true, force: true });
    writeFileSync(join(folder, 'e.json'), JSON.stringify(experiment));
    const args = [todaysBin, command, 'e.json', '--out', out, '--json', ...more];
    return execFileSync(process.execPath, args, { cwd: folder, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 30 });
  };
  const tune = (experiment: object, objective: string): TuneReport =>
    JSON.parse(teamgraph('tune', experiment, '--objective', objective));
  const rows: Row[] = [];
  try {
    for (const [name, { objective, fixed, axes }] of Object.entries(SPACES)) {
      const meansOf = (experiment: object): { key: object; mean: number }[] => {
        teamgraph('bench', { ...experiment, table: { metrics: objective } });
        const groups = groupSamples(loadResults(out, { metrics: [objective] }).samples, Object.keys(axes));
        const whole = groups.filter(({ samples }) => groups.length === 1 || !samples.some(isLimited));
        return whole.map(({ key, samples }) => ({ key, mean: summarize(samples, objective).mean ?? Infinity }));
      };
      const freshMean = (setting: object): number => meansOf({ ...fixed, ...setting, ...FRESH })[0]?.mean ?? Number.NaN;
      const [best] = meansOf({ ...fixed, ...axes }).sort((first, second) => first.mean - second.mean);
      const { result, settings, gridEpisodes } = tune({ ...fixed, ...axes }, objective);
      const { pattern: _, planner: __, ...winner } = result?.winner ?? {};
      const gap = 100 * (freshMean(winner) / freshMean(best?.key ?? {}) - 1);
      const share = (100 * (result?.episodes ?? Number.NaN)) / gridEpisodes;
      const size = `${name}, ${count(settings, 'settings')}`;
      rows.push(
        {
          feature: `${objective} over the grid’s best, on ${FRESH.seeds} fresh seeds`,
          size,
          value: gap,
          unit: '%',
          target: 'at most 2',
          met: gap <= 2,
        },
        {
          feature: 'Episodes, of the full grid’s',
          size,
          value: share,
          unit: '%',
          target: 'at most 10',
          met: share <= 10,
        },
      );
    }

    writeFileSync(join(folder, 'salted.ts'), SALTED_PATTERN);
    const noDifference = { tasks: 'merom/ll', patterns: './salted.ts', salt: { min: 1, max: 50, step: 1 } };
    const runs = Array.from({ length: RUNS_WITHOUT_DIFFERENCE }, (_, run) =>
      tune({ ...noDifference, firstSeed: 1 + 100 * run }, 'missionSeconds'),
    );
    const claims = (100 * runs.filter(({ result }) => result?.confirmation.isGain).length) / runs.length;
    rows.push({
      feature: 'Gains claimed among 50 settings that differ only by chance',
      size: count(runs.length, 'runs'),
      value: claims,
      unit: '%',
      target: 'at most 5',
      met: claims <= 5,
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  return rows;
};

export default benchmark;
