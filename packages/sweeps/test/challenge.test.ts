import { createHash } from 'node:crypto';
import { profiles } from '@teamgraph/core';
import { runEpisode } from '@teamgraph/episodes';
import { generateTask } from '@teamgraph/household';
import { builtInPatterns } from '@teamgraph/patterns';
import { expect, test } from 'vitest';
import { optionsInName } from '../../household/src/input/generate.ts';
import { readExperiment } from '../src/sweep/experiment-file.ts';

const { description, grids } = readExperiment('challenge');

test('every grid has a row for each built-in pattern, and one for the oracle', () => {
  expect(grids.map(({ name }) => name)).toEqual(['hidden', 'arrivals', 'range', 'crews', 'faults', 'coalitions']);
  for (const { data } of grids) {
    const rows = data.patterns.map(({ pattern, label }) => label ?? pattern);
    expect(rows.sort()).toEqual(['oracle', ...builtInPatterns.map(({ name }) => name)].sort());
  }
});

// Results of one version must stay comparable. If these change, so must the version in the preset and in its docs.
test('version 1 keeps its settings and tasks', () => {
  const terms = grids.map(({ data: { patterns, tasks, ...settings } }) => ({
    settings,
    oracle: patterns.find(({ label }) => label === 'oracle'),
    tasks: tasks.map((task) => (settings.env[0] === 'household' ? generateTask(optionsInName(task)) : task)),
  }));
  const digest = createHash('sha256')
    .update(JSON.stringify([profiles.field, terms]))
    .digest('hex')
    .slice(0, 16);
  expect([description.match(/^Version (\d+)/)[1], digest]).toMatchInlineSnapshot(`
    [
      "1",
      "d1f2ff2dff536ac4",
    ]
  `);
});

test('version 1 keeps its layouts and bounds', async () => {
  const bounds = {};
  for (const { name, data } of grids) {
    const settings = { env: data.env[0], pattern: 'individual', profile: 'field', latency: 0, maxSteps: 1 };
    const results = await Promise.all(data.tasks.map((task) => runEpisode({ ...settings, task })));
    bounds[name] = results.map(({ metrics }) => metrics.boundSteps).join(' ');
  }
  expect(bounds).toMatchInlineSnapshot(`
    {
      "arrivals": "4145 4517 4245",
      "coalitions": "390 490 488",
      "crews": "1665 1877 2350",
      "faults": "1688 1145 1627",
      "hidden": "1103 1985 2366",
      "range": "2431 1877 2072",
    }
  `);
});
