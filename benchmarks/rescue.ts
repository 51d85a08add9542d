import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { assignByCost, createRandom, defineMetric, rescue, runEpisode } from 'teamgraph';
import { type Benchmark, count, elapsedMs, liveHeapMb, medianMs, medianOf, type Row } from './measure.ts';

const STEPS = 500;
const DOWNTOWN_ROBOTS = 8;

/** A lattice town with downtown's arrivals, fires and congestion per robot, and a safe zone to every 20 by 20 regions. */
function townOf(side: number, robots: number): object {
  const scale = robots / DOWNTOWN_ROBOTS;
  const lines = Array.from({ length: side }, (_, index) => index);
  const zoneLines = lines.filter((line) => line % 21 === 9);
  return {
    extends: 'downtown-endless',
    map: { grid: lines.map((row) => lines.map((column) => (row % 3 && column % 3 ? '#' : '.')).join('')).join('\n') },
    safeZone: zoneLines.flatMap((row) => zoneLines.map((column) => `r${row}_c${column}`)),
    people: { groupsPerStep: 0.035 * scale },
    fire: { ignitionsPerStep: 0.004 * scale },
    congestion: { regions: Math.round(3 * scale) },
  };
}

/** A lattice of streets 90 m apart, in both map formats. */
function streetsOf(side: number): Record<'graphml' | 'geojson', string> {
  const nodes = Array.from({ length: side * side }, (_, id) => id);
  const pointOf = (id: number): number[] => [500_000 + (id % side) * 90, 4_000_000 + Math.floor(id / side) * 90];
  const edges = nodes.flatMap((id) => [
    ...((id + 1) % side ? [[id, id + 1]] : []),
    ...(id + side < nodes.length ? [[id, id + side]] : []),
  ]);
  const nodeXml = nodes.map(
    (id) => `<node id="${id}"><data key="x">${pointOf(id)[0]}</data><data key="y">${pointOf(id)[1]}</data></node>`,
  );
  const edgeXml = edges.map(([from, to]) => `<edge source="${from}" target="${to}"/>`);
  return {
    graphml: `<graphml><graph>${nodeXml.join('\n')}${edgeXml.join('\n')}</graph></graphml>`,
    geojson: JSON.stringify({ type: 'MultiLineString', coordinates: edges.map((edge) => edge.map(pointOf)) }),
  };
}

async function episodes(): Promise<Row[]> {
  const rows: Row[] = [];
  let seed = 1000;
  for (const pattern of ['orchestrator', 'orchestrator-belief', 'spine-ht', 'shape']) {
    const value = await medianMs(() => runEpisode({ env: 'rescue', pattern, seed: ++seed }), { runs: 51, warmUps: 50 });
    const target = pattern === 'orchestrator' && { target: 'about 20 ms', met: value <= 20 };
    rows.push({
      feature: `Rescue episode, ${pattern}`,
      size: `downtown, ${STEPS} steps`,
      value,
      unit: 'ms',
      ...target,
    });
  }
  return rows;
}

async function largeTowns(save: (name: string, text: string) => string): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [side, robots] of [
    [31, 30],
    [100, 300],
  ] as const) {
    const task = save(`town-${side}.json`, JSON.stringify(townOf(side, robots)));
    for (const pattern of ['orchestrator', 'orchestrator-belief']) {
      const ms = await medianMs(() => runEpisode({ env: 'rescue', task, robots, pattern, maxSteps: STEPS }), {
        runs: 3,
      });
      const value = (STEPS / ms) * 1000;
      const target = side === 100 && { target: 'at least 200', met: value >= 200 };
      rows.push({
        feature: `Rescue, ${pattern}`,
        size: `${side}×${side}, ${robots} robots`,
        value,
        unit: 'steps/s',
        ...target,
      });
    }
  }
  return rows;
}

async function endless(trace: string): Promise<Row[]> {
  const maxSteps = 1_000_000;
  const heapsMb: number[] = [];
  const heapProbe = defineMetric({
    name: 'heapProbe',
    start: () => 0,
    fold(_, { step }) {
      if (step >= ((heapsMb.length + 1) * maxSteps) / 10) heapsMb.push(liveHeapMb());
      return 0;
    },
  });
  const ms = await elapsedMs(() =>
    runEpisode({ env: 'rescue', task: 'downtown-endless', maxSteps, trace, metrics: [heapProbe] }),
  );
  const growthMb = (heapsMb.at(-1) ?? Number.NaN) - (heapsMb[0] ?? Number.NaN);
  const size = `${count(maxSteps, 'steps')}, with a full trace`;
  return [
    { feature: 'downtown-endless', size, value: (maxSteps / ms) * 1000, unit: 'steps/s' },
    {
      feature: 'downtown-endless, heap growth after the first tenth',
      size,
      value: growthMb,
      unit: 'MB',
      target: 'under 2 MB',
      met: growthMb < 2,
    },
  ];
}

async function mapImports(save: (name: string, text: string) => string): Promise<Row[]> {
  const rows: Row[] = [];
  for (const side of [22, 70, 220]) {
    for (const [format, text] of Object.entries(streetsOf(side))) {
      const file = save(`streets.${format}`, text);
      const value = await medianMs(() => rescue.load(file, {}), { runs: 3 });
      rows.push({ feature: `Map import, ${format}`, size: count(side * side, 'junctions'), value, unit: 'ms' });
    }
  }
  return rows;
}

async function assignments(): Promise<Row[]> {
  const rows: Row[] = [];
  const random = createRandom(1, 'costs');
  for (const robots of [15, 150, 1500]) {
    const value = await medianOf(() => {
      const costs = Array.from({ length: robots }, () => Array.from({ length: 2 * robots }, () => 100 * random.next()));
      return elapsedMs(() => assignByCost(costs));
    });
    rows.push({ feature: 'Assignment', size: `${count(robots, 'robots')}, twice as many jobs`, value, unit: 'ms' });
  }
  return rows;
}

const benchmark: Benchmark = async () => {
  const folder = mkdtempSync(join(tmpdir(), 'rescue-benchmark-'));
  const save = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  try {
    return [
      ...(await episodes()),
      ...(await largeTowns(save)),
      ...(await endless(join(folder, 'trace.jsonl'))),
      ...(await mapImports(save)),
      ...(await assignments()),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
};

export default benchmark;
