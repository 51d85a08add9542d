import { describe, expect, it } from 'vitest';
import { patternSource, scratch } from '../../episodes/test/support/scratch.ts';
import { presetNames, readExperiment } from '../src/sweep/experiment-file.ts';
import { planSweep } from '../src/sweep/plan.ts';

async function plan(text: string, files: Record<string, string> = {}, env = './chores.ts') {
  const { write } = scratch({ 'mine.ts': patternSource(), ...files });
  const planned = await planSweep(readExperiment(write('e.yaml', `env: ${env}\n${text}`)));
  return { ...planned, records: planned.portions.map(({ cell }) => cell.record) };
}

describe('experiment files', () => {
  it('sweep a pattern’s option for that pattern alone, and other settings for all', async () => {
    const { records, episodes } = await plan(
      'Patterns: [CHAIN, ./mine.ts]\npauseSeconds: [1, 2]\nstepseach: [3, 4]\nseeds: [4, 9]',
    );
    expect(
      records.map(({ pattern, axes, patternAxes }) => [pattern, axes?.stepsEach, patternAxes?.pauseSeconds]).sort(),
    ).toEqual([
      ['chain', 3, undefined],
      ['chain', 4, undefined],
      ['mine', 3, 1],
      ['mine', 3, 2],
      ['mine', 4, 1],
      ['mine', 4, 2],
    ]);
    expect(episodes).toBe(12);
  });

  it('tell a setting that is a list from a list of settings', async () => {
    expect((await plan('teams: [[Bot], [Bot, Bot]]')).records).toMatchObject([{ robots: 3 }]);
    expect((await plan('teams: [single, [[Bot], [Bot, Bot]]]')).records).toMatchObject([{ robots: 2 }, { robots: 3 }]);
  });

  it('take labelled patterns, variants and several grids', async () => {
    const { records } = await plan(`notifyBudget: 2
grids:
  - { name: ablation, patterns: [shape, { pattern: shape, label: mute, notifyBudget: 0 }] }
  - variants: [{ label: sloppy, mistakeRate: 0.2 }]`);
    expect(records).toMatchObject([
      { grid: 'ablation', pattern: 'shape', settings: { notifyBudget: 2 } },
      { grid: 'ablation', pattern: 'mute', settings: { notifyBudget: 0 } },
      { grid: 'grid 2', axes: { variant: 'sloppy' }, plannerSettings: { mistakeRate: 0.2 } },
    ]);
  });

  it('list what a folder or glob leaves out, and tell apart files of one name', async () => {
    const files = { 'all/a/t.txt': '1', 'all/b/t.txt': '2', 'all/README': 'words' };
    const { records, leftOut } = await plan('tasks: all', files);
    expect(records.map(({ task }) => task)).toEqual(['./all/a/t.txt', './all/b/t.txt']);
    expect(leftOut).toEqual([{ task: './all/README', reason: 'line 1: expected a number of chores' }]);
    expect((await plan('tasks: all/b/*.txt', files)).records).toMatchObject([{ task: 't.txt' }]);
  });

  it('blame a bad setting, and not a stray file in the folder', async () => {
    const files = {
      'all/README': 'words',
      'all/t.yaml':
        '{ scene: merom, objects: { cup: { weight: light, on: fridge } }, nodes: [{ id: a, goal: (ontop cup bookcase) }] }',
    };
    await expect(plan('tasks: all\nrobots: 4', files, 'household')).rejects.toThrow(/4 robots make no whole teams/);
  });

  it.each([
    ['seed: 3', /e\.yaml:2:\d+: unknown key "seed"; did you mean "seeds"/],
    ['maxStep: 3', /e\.yaml:2:\d+: unknown key "maxStep"; did you mean "maxSteps"/],
    ['patterns:\n  - shape\n  - chian', /e\.yaml:4:\d+: unknown pattern "chian"; did you mean "chain"/],
    ['patterns:\n  - pattern: shape\n    pauseSeconds: 1', /e\.yaml:4:\d+: unknown key "pauseSeconds"/],
    ['seeds: 2\nnotifyBudget: [1, -1]', /e\.yaml:3:\d+: notifyBudget: expected at least 0/],
    ['grids:\n  - seeds: 1\n  - tasks: thre', /e\.yaml:4:\d+: unknown chores task "thre"/],
    ['tasks: none/*.txt', /e\.yaml:2:\d+: no file is found/],
    ['robots: []', /e\.yaml:2:\d+: robots: expected at least 1/],
    ['table: { metrics: [step] }', /did you mean "steps"/],
    ['table: { baseline: chain }', /unknown baseline "chain"/],
    ['table: { references: [shap] }', /e\.yaml:2:\d+: unknown reference "shap"; did you mean "shape"/],
    ['table: { extraMetrics: [byte] }', /e\.yaml:2:\d+: unknown metric "byte"; did you mean "bytes"/],
    ['table: { better: { step: higher } }', /e\.yaml:2:\d+: unknown metric "step"; did you mean "steps"/],
    ['grids:\n  - patterns: chain\n  - table: { references: chain }', /e\.yaml:4:\d+: unknown reference "chain"/],
    ['grids:\n  - table: { rankBy: steps }', /e\.yaml:3:\d+: rankBy ranks over all grids/],
    ['grids:\n  - { name: a }\n  - { name: a, table: { spread: sd } }', /e\.yaml:4:\d+: two grids named "a"/],
    ['metrics: [steps]', /e\.yaml:2:\d+: metrics: "steps" is no file of code.*table\.metrics/],
    ['patterns: [{ pattern: shape, label: x }, { pattern: chain, label: x }]', /both be shown as "x"/],
  ])('refuse %j', async (text, message) => {
    await expect(plan(text)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
  });

  it.each(['silentAgent: agent_7', 'brokenRobot: arm_7', 'outages: [{ groups: [[0], [7]] }]'])(
    'point at the line of %j, which names nobody',
    async (line) => {
      await expect(plan(`robots: 6\n${line}`, {}, 'household')).rejects.toThrow(/e\.yaml:3:\d+: unknown /);
    },
  );

  it('take a reference that only one grid has, and spell metrics as the rows do', async () => {
    const { table } = await plan(
      'table: { references: Chain, extraMetrics: Bytes, better: { STEPS: higher } }\n' +
        'grids: [{ patterns: shape }, { patterns: [{ pattern: chain, relayTimeoutSeconds: [5, 9] }] }]',
    );
    expect(table).toEqual({ references: ['Chain'], extraMetrics: ['bytes'], better: { steps: 'higher' } });
  });

  it('include the study’s grid', async () => {
    expect(presetNames()).toEqual(expect.arrayContaining(['shape-paper', 'shape-ablations']));
    expect((await planSweep(readExperiment('Shape-Paper'))).episodes).toBe(288);
    expect((await planSweep(readExperiment('shape-ablations'))).episodes).toBe(72);
  });
});

it.each(['9', '15'])('reads the number in quotes "%s" where one value stands for a list', (robots) => {
  expect(readExperiment({ robots, seeds: '2' }).grids).toMatchObject([
    { data: { robots: [Number(robots)] }, seeds: [1, 2] },
  ]);
});
