// node --test
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { runEpisode } from 'teamgraph';
import { checkPattern, formatCheck } from 'teamgraph/testing';

const pattern = fileURLToPath(new URL('./pattern.ts', import.meta.url));

test('the pattern passes the conformance checks', async () => {
  const report = await checkPattern(pattern, { seeds: 1 });
  assert.ok(report.ok, formatCheck(report));
});

test('nine robots deliver all the heavy cargo', async () => {
  const { end, stop, metrics } = await runEpisode({ pattern, task: 'merom/hh', robots: 9, seed: 1 });
  assert.equal(end, 'completed', stop?.message);
  assert.equal(metrics.completionRate, 1);
});
