// The sizes of the two largest kinds of trace, beside the release's. It needs 2 GB of temporary disk.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Benchmark, Row } from './measure.ts';
import { RELEASE, releasedBin, todaysBin } from './released.ts';

// The release's drones did not escort, and both must play the same mission.
const ENDLESS = ['--pattern', 'comuros', '--task', 'downtown-endless', '--set', 'aerialEscorts=false'];
const CHAIN = ['--pattern', 'chain', '--robots', '150', '--task', 'generated:nodes=200,P=50,C=0.667,seed=7'];

function traceMb(bin: string, args: readonly string[], name = 'trace.jsonl'): number {
  const folder = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  try {
    execFileSync(process.execPath, [bin, 'run', ...args, '--trace', name], { cwd: folder, stdio: 'ignore' });
    return statSync(join(folder, name)).size / 1e6;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function besideRelease(size: string, args: readonly string[], mb: number): Row[] {
  const releasedMb = traceMb(releasedBin(), args);
  const ratio = releasedMb / mb;
  return [
    { feature: `A trace of ${RELEASE}`, size, value: releasedMb, unit: 'MB' },
    { feature: 'A trace', size, value: mb, unit: 'MB' },
    { feature: 'Smaller by', size, value: ratio, unit: 'times', target: 'at least 10', met: ratio >= 10 },
    { feature: 'As `.jsonl.gz`', size, value: traceMb(todaysBin, args, 'trace.jsonl.gz'), unit: 'MB' },
  ];
}

const benchmark: Benchmark = async () => {
  const endlessMb = traceMb(todaysBin, ENDLESS);
  const growth = endlessMb / traceMb(todaysBin, [...ENDLESS, '--max-steps', '10000']);
  return [
    ...besideRelease('`comuros`, 20,000 steps', ENDLESS, endlessMb),
    {
      feature: 'Growth',
      size: '10,000 to 20,000 steps',
      value: growth,
      unit: 'times',
      target: 'about 2',
      met: growth <= 2.2,
    },
    ...besideRelease('`chain`, 150 robots', CHAIN, traceMb(todaysBin, CHAIN)),
  ];
};

export default benchmark;
