// Whether more slips ever make a pattern significantly more efficient. Nothing here depends on the machine's speed.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { groupSamples, loadResults, pairedDifference, runBench, type Sample } from 'teamgraph';
import { type Benchmark, count, type Row } from './measure.ts';

const SCALES = [0, 0.5, 1, 2];
const PROFILES = {
  'shape-study': 'shape-study',
  'small slips': {
    overlook: 0.05,
    misassign: 0.01,
    falseClaim: 0.02,
    wrongAction: 0.05,
    padWait: 0.05,
    cutWait: 0.1,
    randomChoice: 0.5,
  },
};
const PATTERNS = ['individual', 'centralized', 'chain', 'shape', 'lease', 'orchestrator', 'convention', 'hmas-2'];

/** The steps up in `slipScale` within each group, and how many of them raise efficiency at 5% with no correction. */
function gainsWithin(samples: readonly Sample[], dimensions: string[]): { steps: number; gains: number } {
  const differences = groupSamples(samples, dimensions).flatMap((group) => {
    const byScale = groupSamples(group.samples, ['slipScale']).map((one) => one.samples);
    return byScale.slice(1).map((more, at) => pairedDifference(more, byScale[at] ?? [], 'efficiency'));
  });
  const gains = differences.filter((found) => found && found.difference > 0 && (found.p ?? 1) < 0.05);
  return { steps: differences.length, gains: gains.length };
}

const benchmark: Benchmark = async () => {
  const rows: Row[] = [];
  for (const [name, surrogate] of Object.entries(PROFILES)) {
    const out = mkdtempSync(join(tmpdir(), 'teamgraph-'));
    try {
      const overrides = {
        planner: 'surrogate',
        surrogate,
        slipScale: SCALES,
        patterns: PATTERNS,
        robots: 9,
        seeds: 12,
      };
      await runBench({ experiment: 'shape-paper', out, overrides });
      const { samples } = loadResults(out, { metrics: ['efficiency'] });
      for (const dimensions of [['pattern'], ['pattern', 'task']]) {
        const { steps, gains } = gainsWithin(samples, dimensions);
        const feature = `Significant gains from more slips, by ${dimensions.join(' and ')}`;
        rows.push({
          feature,
          size: `${name}, ${count(steps, 'comparisons')}`,
          value: gains,
          unit: 'gains',
          target: 'none',
          met: gains === 0,
        });
      }
    } finally {
      rmSync(out, { recursive: true, force: true });
    }
  }
  return rows;
};

export default benchmark;
