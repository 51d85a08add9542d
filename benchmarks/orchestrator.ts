import { runEpisode } from 'teamgraph';
import { type Benchmark, count, elapsedMs, medianMs } from './measure.ts';

const MAX_GROWTH = 15;

async function play(nodes: number): Promise<void> {
  const task = `generated:nodes=${nodes},P=10,C=0.5,joins=0.2`;
  const { end } = await runEpisode({ pattern: 'orchestrator', task });
  if (end !== 'completed') throw new Error(`${task} ended as ${end}`);
}

const benchmark: Benchmark = async () => {
  const smallMs = await medianMs(() => play(1000), { runs: 3 });
  const largeMs = await elapsedMs(() => play(10_000));
  const growth = largeMs / smallMs;
  const feature = 'orchestrator on a generated task';
  return [
    { feature, size: count(1000, 'nodes'), value: smallMs, unit: 'ms' },
    { feature, size: count(10_000, 'nodes'), value: largeMs, unit: 'ms' },
    {
      feature,
      size: 'ten times the nodes',
      value: growth,
      unit: 'times',
      target: `at most ${MAX_GROWTH}`,
      met: growth <= MAX_GROWTH,
    },
  ];
};

export default benchmark;
