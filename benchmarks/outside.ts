import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runEpisode } from 'teamgraph';
import { type Benchmark, elapsedMs, type Row } from './measure.ts';

const SECONDS_EACH = 3;
const example = (name: string): string => fileURLToPath(new URL(`../examples/python/${name}`, import.meta.url));

/** Whole episodes, one after another, so the simulation's own time counts too. */
async function decisionRate(
  feature: string,
  plugins: { planner?: string; pattern: string },
  target?: number,
): Promise<Row> {
  const play = (seed: number) => runEpisode({ task: 'merom/hh', robots: 9, seed, ...plugins });
  await play(0);
  let decisions = 0;
  let ms = 0;
  for (let seed = 1; ms < SECONDS_EACH * 1000; seed++) {
    ms += await elapsedMs(async () => {
      const { metrics, stop } = await play(seed);
      if (stop) throw new Error(stop.message);
      decisions += metrics.plannerCalls;
    });
  }
  const value = (decisions / ms) * 1000;
  return {
    feature,
    size: '9 robots',
    value,
    unit: 'decisions/s',
    ...(target && { target: `at least ${target}`, met: value >= target }),
  };
}

const benchmark: Benchmark = async () => {
  const folder = mkdtempSync(join(tmpdir(), 'outside-benchmark-'));
  const passOn = join(folder, 'pass_on.py');
  writeFileSync(passOn, 'import teamgraph\n@teamgraph.planner()\ndef pass_on(request): return request.rules()\n');
  try {
    return [
      await decisionRate('Python planner that asks the rules, at first', { planner: passOn, pattern: 'shape' }, 1000),
      await decisionRate('The same in the next three seconds', { planner: passOn, pattern: 'shape' }, 1000),
      await decisionRate('Python planner with drafts (greedy.py)', { planner: example('greedy.py'), pattern: 'chain' }),
      await decisionRate('Python pattern (chain.py)', { pattern: example('chain.py') }),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
};

export default benchmark;
