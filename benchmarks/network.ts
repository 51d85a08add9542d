// What an imperfect network costs to simulate: episodes of 150 robots with loss and a range, beside perfect ones.
import { runEpisode, type Settings } from 'teamgraph';
import { type Benchmark, medianMs, type Row } from './measure.ts';

const MAX_RATIO = 10;
const TASK = 'generated:nodes=200,P=50,C=0.667,seed=41';
const BAD_NETWORK: Settings = { messageLoss: 0.3, radioRangeMetres: 10 };

const benchmark: Benchmark = async () => {
  const rows: Row[] = [];
  for (const pattern of ['lease', 'shape', 'shared-channel', 'centralized']) {
    const episodeMs = (settings: Settings): Promise<number> =>
      medianMs(() => runEpisode({ task: TASK, pattern, robots: 150, settings }), { runs: 3 });
    const perfectMs = await episodeMs({});
    const ratio = (await episodeMs(BAD_NETWORK)) / perfectMs;
    const size = '150 robots';
    rows.push(
      { feature: `\`${pattern}\` on a perfect network`, size, value: perfectMs, unit: 'ms' },
      {
        feature: `\`${pattern}\` with 30% loss and a range of 10 m ÷ that`,
        size,
        value: ratio,
        unit: '×',
        target: `at most ${MAX_RATIO}×`,
        met: ratio <= MAX_RATIO,
      },
    );
  }
  return rows;
};

export default benchmark;
