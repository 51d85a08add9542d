// Times the built command line, start-up included.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Benchmark, count, elapsedMs, medianMs, medianOf, type Row } from './measure.ts';
import { todaysBin } from './released.ts';

/** The cells of `shape-paper`, each of which runs once per seed. */
const CELLS = 96;
/** Makes a process tell its peak memory, threads included, as it ends. */
const REPORT_PEAK = `data:text/javascript,import { isMainThread } from 'node:worker_threads';
if (isMainThread) process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`;

const benchmark: Benchmark = async () => {
  const folder = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  const rows: Row[] = [];

  /** Runs a command, and gives its peak memory in megabytes. */
  const teamgraph = (...args: string[]): number => {
    const { status, stderr } = spawnSync(process.execPath, ['--import', REPORT_PEAK, todaysBin, ...args], {
      cwd: folder,
      encoding: 'utf8',
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    if (status !== 0) throw new Error(`teamgraph ${args.join(' ')} failed:\n${stderr}`);
    return Number(stderr.match(/peak (\d+)/)?.[1]) / 1024;
  };
  const sweep = (seeds: number, ...more: string[]): number =>
    teamgraph('bench', 'shape-paper', '--out', 'out', '--seeds', String(seeds), ...more);
  const freshSweep = async (seeds: number, ...more: string[]): Promise<{ seconds: number; peakMb: number }> => {
    rmSync(join(folder, 'out'), { recursive: true, force: true });
    let peakMb = 0;
    const seconds =
      (await elapsedMs(() => {
        peakMb = sweep(seeds, ...more);
      })) / 1000;
    return { seconds, peakMb };
  };
  const sweepSeconds = (runs: number, seeds: number): Promise<number> =>
    medianOf(async () => (await freshSweep(seeds)).seconds, { runs, warmUps: 0 });
  const timeCommand = async (feature: string, size: string, work: () => unknown): Promise<void> => {
    rows.push({ feature, size, value: (await medianMs(work, { runs: 3, warmUps: 0 })) / 1000, unit: 's' });
  };
  const episodes = (seeds: number): string => count(seeds * CELLS, 'episodes');

  try {
    const paperSeconds = await sweepSeconds(5, 3);
    rows.push({
      feature: '`bench shape-paper`',
      size: episodes(3),
      value: paperSeconds,
      unit: 's',
      target: 'about 3 s or less',
      met: paperSeconds <= 3.3,
    });

    const rate = (100 * CELLS) / (await sweepSeconds(5, 100));
    rows.push({
      feature: '`bench shape-paper --seeds 100`',
      size: episodes(100),
      value: rate,
      unit: 'episodes/s',
      target: 'at least 1,000',
      met: rate >= 1000,
    });
    await timeCommand('`bench` with nothing left to run', episodes(100), () => sweep(100));
    await timeCommand('`export`', episodes(100), () => teamgraph('export', 'out'));

    const small = await freshSweep(105, '--workers', '2');
    const alone = await freshSweep(1050, '--workers', '1');
    const large = await freshSweep(1050, '--workers', '2');
    const gain = alone.seconds / large.seconds;
    rows.push({
      feature: 'Throughput of two workers over one',
      size: episodes(1050),
      value: gain,
      unit: 'times',
      target: 'at least 1.7',
      met: gain >= 1.7,
    });

    rows.push(
      { feature: 'Peak memory of `bench`', size: episodes(105), value: small.peakMb, unit: 'MB' },
      {
        feature: 'Peak memory of `bench`',
        size: episodes(1050),
        value: large.peakMb,
        unit: 'MB',
        target: 'at most twice the above',
        met: large.peakMb <= 2 * small.peakMb,
      },
    );
    await timeCommand('`bench` with nothing left to run', episodes(1050), () => sweep(1050));

    for (const steps of [500, 5000, 50_000]) {
      const run = (): number =>
        teamgraph('run', '--task', 'downtown-endless', '--max-steps', String(steps), '--trace', 'trace.jsonl');
      run();
      const size = count(readFileSync(join(folder, 'trace.jsonl'), 'utf8').split('\n').length - 2, 'events');
      await timeCommand('`run --trace` in rescue', size, run);
      await timeCommand('`replay`', size, () => teamgraph('replay', 'trace.jsonl'));
      await timeCommand('`export` of a trace', size, () => teamgraph('export', 'trace.jsonl'));
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  return rows;
};

export default benchmark;
