import { fileURLToPath } from 'node:url';
import { orchestrator, orchestratorBelief } from '@teamgraph/patterns';
import { expect, test } from 'vitest';
import { rescue } from '../src/index.ts';
import { play } from './helpers.ts';

const sample = (name: string) => fileURLToPath(new URL(`../../../../shared/data/maps/${name}`, import.meta.url));

test.each(['nyc_graph.graphml', 'network.geojson'])('the orchestrators rescue people on %s', async (name) => {
  for (const pattern of [orchestrator, orchestratorBelief]) {
    let sum = 0;
    for (let seed = 1; seed <= 5; seed++) {
      sum += (await play(sample(name), { pattern, seed, settings: { maxSteps: 700 } })).metrics.completionRate ?? 0;
    }
    expect(sum / 5).toBeGreaterThan(0.5);
  }
});

test('the parts of a network are reported', async () => {
  expect((await rescue.load(sample('network.geojson'), {})).notes?.join()).toContain('5 separate parts');
});
