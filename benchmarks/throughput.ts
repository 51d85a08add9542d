// Rule-based sweeps and `run` beside the last release, in turns, and how soon Ctrl-C ends a command.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { median } from 'simple-statistics';
import { type Benchmark, count, elapsedMs, type Row } from './measure.ts';
import { RELEASE, releasedBin, todaysBin } from './released.ts';

/** A short sweep is spent mostly before Node has compiled the simulation, and a long one after. */
const SEED_COUNTS = [40, 400];
const CELLS = 96;
const LONG_COMMANDS = [
  ['bench', 'shape-paper', '--seeds', '1000'],
  ['run', '--task', 'generated:nodes=10000,P=10,C=0.5,joins=0.2', '--pattern', 'chain', '--robots', '300'],
];

const benchmark: Benchmark = async () => {
  const folder = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  const bins = [releasedBin(), todaysBin];
  const medianSeconds = async (runs: number, ...args: string[]): Promise<number[]> => {
    const times = bins.map((): number[] => []);
    for (let run = 0; run < runs; run++) {
      for (const [at, bin] of bins.entries()) {
        rmSync(join(folder, 'results'), { recursive: true, force: true });
        times[at]?.push(
          await elapsedMs(() => execFileSync(process.execPath, [bin, ...args], { cwd: folder, stdio: 'ignore' })),
        );
      }
    }
    return times.map((ms) => median(ms) / 1000);
  };
  try {
    const rows: Row[] = [];
    for (const seeds of SEED_COUNTS) {
      const [then = 0, now = 0] = await medianSeconds(3, 'bench', 'shape-paper', '--seeds', String(seeds));
      const episodes = CELLS * seeds;
      const sweep = { size: count(episodes, 'episodes'), unit: 'episodes/s' };
      const verdict = { target: 'at least 85% of that', met: then / now >= 0.85 };
      rows.push(
        { ...sweep, feature: `\`bench shape-paper\` in ${RELEASE}`, value: episodes / then },
        { ...sweep, feature: '`bench shape-paper`', value: episodes / now, ...verdict },
      );
    }
    const [runThen = 0, runNow = 0] = await medianSeconds(7, 'run');
    rows.push(
      { feature: `\`run\` in ${RELEASE}`, size: 'the default episode', value: runThen, unit: 's' },
      {
        feature: '`run`',
        size: 'the default episode',
        value: runNow,
        unit: 's',
        target: 'at most 0.3',
        met: runNow <= 0.3,
      },
    );
    for (const args of LONG_COMMANDS) {
      const child = spawn(process.execPath, [todaysBin, ...args], { cwd: folder, stdio: 'ignore' });
      await setTimeout(1500);
      if (!child.kill('SIGINT')) throw new Error(`${args.join(' ')} ended before it could be interrupted`);
      const value = (await elapsedMs(() => once(child, 'close'))) / 1000;
      rows.push({
        feature: 'From Ctrl-C to the end',
        size: `a long \`${args[0]}\``,
        value,
        unit: 's',
        target: 'at most 2',
        met: value <= 2,
      });
    }
    return rows;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
};

export default benchmark;
