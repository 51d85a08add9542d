import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { isInputError } from '@teamgraph/core';
import { scheduler } from '@teamgraph/patterns';
import { expect, test } from 'vitest';
import { household } from '../src/index.ts';
import { play } from './harness.ts';

const folder = fileURLToPath(new URL('../../../../shared/data/bddl/', import.meta.url));
const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.bddl'));

async function loadIfSupported(file) {
  try {
    return await household.load(folder + file, {});
  } catch (error) {
    if (!isInputError(error)) throw error;
  }
}

test('scheduler completes no BEHAVIOR activity in fewer steps than the bound', async () => {
  let completed = 0;
  for (const file of files) {
    const task = await loadIfSupported(file);
    for (const robots of task ? [3, 9] : []) {
      const { end, metrics } = await play(task, { pattern: scheduler, robots, settings: { varyLayout: robots > 3 } });
      if (end !== 'completed') continue;
      expect(metrics.boundSteps, `${file} with ${robots} robots`).toBeLessThanOrEqual(metrics.steps);
      completed++;
    }
  }
  expect(completed).toBeGreaterThan(500);
}, 300_000);
