import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { isInputError } from '@teamgraph/core';
import { expect, test } from 'vitest';
import { household } from '../src/index.ts';
import { play } from './harness.ts';

const folder = fileURLToPath(new URL('../../../../shared/data/bddl/', import.meta.url));
const files = readdirSync(folder, { recursive: true })
  .filter((file) => file.endsWith('.bddl'))
  .sort();

/** Each supported activity that is not completed, with the cause. */
const MISSES = {
  // Each of six logs must lie on the table or on a log, yet exactly two on the table and exactly two on logs.
  'behavior1k/stacking_wood.bddl': expect.stringContaining('its parts may contradict each other'),
};

test('shape with 9 robots completes every supported BEHAVIOR activity whose goal can be met', async () => {
  const misses = {};
  let supported = 0;
  for (const file of files) {
    try {
      const task = await household.load(folder + file, {});
      for (const seed of [1, 2]) {
        const { end } = await play(task, { robots: 9, seed });
        if (end !== 'completed') misses[file] = `seed ${seed}: ${end}`;
      }
    } catch (error) {
      if (!isInputError(error)) throw error;
      if (/the goal needs "\w+"/.test(error.message)) continue;
      misses[file] = error.message;
    }
    supported++;
  }
  expect({ files: files.length, supported }).toEqual({ files: 914, supported: 271 });
  expect(misses).toEqual(MISSES);
}, 300_000);
