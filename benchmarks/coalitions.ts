// The `scheduler` pattern beside OR-Tools CP-SAT from PyPI, on generated instances. Needs python3.
import { coalitions, defineCoalitionsTask, generateCoalitions } from '@teamgraph/coalitions';
import { simulate } from '@teamgraph/core';
import { scheduler } from '@teamgraph/patterns';
import { rulePlanner } from '@teamgraph/planners';
import { mean } from 'simple-statistics';
import { count, elapsedMs, type Row } from './measure.ts';
import { runPeer } from './python.ts';

const PEER = 'ortools==9.15.6755';
/** As long as `scheduler` may take. */
const PEER_SECONDS = 3;
/** The search was tuned on none of these. */
const FIRST_SEED = 1001;
const SIZES = [
  { robots: 3, jobs: 8, instances: 30, limitMs: 30 },
  { robots: 9, jobs: 24, instances: 2, limitMs: 3000 },
  { robots: 15, jobs: 40, instances: 2, limitMs: 3000 },
];

interface Solved {
  steps: number | null;
  proven: boolean;
  ms: number;
}

async function compare({ robots, jobs, instances: total, limitMs }: (typeof SIZES)[number]): Promise<Row[]> {
  const instances = Array.from({ length: total }, (_, index) =>
    generateCoalitions({ robots, jobs, seed: FIRST_SEED + index }),
  );
  const ours: number[] = [];
  const allMs = await elapsedMs(async () => {
    for (const instance of instances) {
      const task = defineCoalitionsTask(instance);
      const { metrics } = await simulate({ environment: coalitions, task, pattern: scheduler, planner: rulePlanner() });
      ours.push(metrics.steps);
    }
  });
  const peer = runPeer<Solved[]>('coalitions', PEER, { instances, seconds: PEER_SECONDS });
  const size = `${count(total, 'instances')} of ${robots} robots and ${jobs} jobs`;
  const ms = allMs / total;
  const ratios = peer.flatMap(({ steps }, index) => (steps === null ? [] : (ours[index] as number) / steps));
  const limit = peer.every(({ proven }) => proven) ? 1.01 : 1.03;
  const ratio = ratios.length > 0 ? mean(ratios) : undefined;
  return [
    {
      feature: '`scheduler`, a whole episode',
      size,
      value: ms,
      unit: 'ms',
      target: `at most ${limitMs}`,
      met: ms <= limitMs,
    },
    {
      feature: `CP-SAT, stopped after ${PEER_SECONDS} s`,
      size,
      value: mean(peer.map((solved) => solved.ms)),
      unit: 'ms',
    },
    { feature: 'CP-SAT finds a schedule', size, value: ratios.length, unit: 'instances' },
    {
      feature: 'CP-SAT proves the optimum',
      size,
      value: peer.filter(({ proven }) => proven).length,
      unit: 'instances',
    },
    ...(ratio
      ? [
          {
            feature: 'Steps of `scheduler` over CP-SAT’s',
            size,
            value: ratio,
            unit: 'times',
            target: `at most ${limit}`,
            met: ratio <= limit,
          },
        ]
      : []),
  ];
}

export default async function benchmark(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const size of SIZES) rows.push(...(await compare(size)));
  return rows;
}
