import { scratch } from '../../episodes/test/support/scratch.ts';

/** A folder of results as a sweep would leave it, with rows that say what a test needs. */
export function storedResults(rows: readonly object[], manifest: object = {}) {
  const folder = scratch();
  const store = (own: readonly object[], changes: object = manifest) => {
    const usual = {
      format: 1,
      env: 'household',
      task: 'yard',
      robots: 9,
      pattern: 'shape',
      planner: 'rules',
      end: 'completed',
    };
    folder.write(
      'out/results.jsonl',
      own.map((row, index) => `${JSON.stringify({ ...usual, id: `row-${index}`, ...row })}\n`).join(''),
    );
    const base = { name: 'study', folder: '..', episodes: own.length, leftOut: [], table: {}, gridTables: {} };
    folder.write('out/manifest.json', JSON.stringify({ ...base, ...changes }));
  };
  store(rows);
  return { ...folder, out: folder.path('out'), store };
}

/** Four seeds of one cell. Each metric is its value, and a little more with each seed. */
export function cell(fields: object, values: Record<string, number>) {
  return [1, 2, 3, 4].map((seed) => {
    const noisy = Object.entries(values).map(([name, value]) => [name, value * (1 + (seed - 2.5) / 100)]);
    const metrics = { completionRate: 1, missionSeconds: 50, plannerCalls: 5, ...Object.fromEntries(noisy) };
    return {
      seed,
      ...fields,
      metrics: {
        ...metrics,
        completionCurve: [
          [10, 0.5],
          [metrics.missionSeconds, metrics.completionRate],
        ],
      },
    };
  });
}

/** `lease` is the quicker with no loss, and `chain` with much. */
export const lossSweep = (more: object = {}) =>
  [0, 0.2, 0.5].flatMap((messageLoss) => [
    ...cell({ pattern: 'lease', axes: { messageLoss, ...more } }, { steps: 100 + 400 * messageLoss }),
    ...cell({ pattern: 'chain', axes: { messageLoss, ...more } }, { steps: 220 }),
  ]);
