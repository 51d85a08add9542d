import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { rescue } from '../src/index.ts';
import { play, write } from './helpers.ts';

const town = 'map:\n  grid: |\n    ..#.\n    ..#.\n';
const load = async (text: string) => rescue.load(write(text), {});

test.each([
  [town, /yaml: safeZone: missing/],
  [`${town}safeZone: r0_c2`, /:5:11: safeZone: r0_c2 is a block/],
  [`${town}safeZone: r0_c3\nstart: r0_c0`, /:5:11: safeZone: no street leads to r0_c3 from the start, r0_c0/],
  ['map: { grid: ".#." }\nsafeZone: r0_c0', /no street leads to r0_c0/],
  [`${town}safeZone: r0_c9`, /:5:11: safeZone: unknown region "r0_c9"; did you mean "r0_c0"/],
  [
    `${town}safeZone: r0_c0\nfire:\n  ignitions:\n    - { at: r7_c1, step: 1 }`,
    /:8:13: fire.ignitions\[0\].at: unknown region/,
  ],
  ['map:\n  grid: |\n    ...\n    .x.\nsafeZone: r0_c0', /:4: map.grid: "x" at r1_c1/],
  ['map:\n  grid: |\n    ...\n    ..\nsafeZone: r0_c0', /:4: map.grid: row 1 has 2 regions, but row 0 has 3/],
  ['map:\n  grid:\n    ...\n    .#.\nsafeZone: r0_c0', /write `grid: \|`/],
  ['map:\n  grid: >\n    ...\n    .#.\nsafeZone: r0_c0', /write `grid: \|`/],
  ['safeZone: r0_c0', /map: missing/],
  ['extends: downtown\npeeple: {}', /:2:1: unknown key "peeple"; did you mean "people"/],
  ['extends: dowtown', /:1:10: unknown rescue scenario "dowtown"; did you mean "downtown"/],
  ['extends: downtown\npeople: { minSize: 9 }', /:2:20: people.minSize: more than maxSize/],
  ['extends: downtown\npeople: { untilStep: never }', /exactCount: false/],
  ['extends: downtown\nsensing: { surveyMetres: 300 }', /:2:26: sensing.surveyMetres: .* street maps/],
  [
    'extends: downtown\npeople: { placed: [{ at: r0_c1, step: 1, size: 1, route: [r0_c3] }] }',
    /r0_c3 is not next to r0_c1/,
  ],
])('refuses %j', async (text, message) => {
  await expect(load(text)).rejects.toThrow(message);
});

test('refuses a file that extends itself', async () => {
  const file = write('');
  writeFileSync(file, `extends: ${JSON.stringify(file)}`);
  await expect(rescue.load(file, {})).rejects.toThrow(/leads back to this file/);
});

test('notes streets that are cut off', async () => {
  expect((await load(`${town}safeZone: r0_c0`)).notes).toEqual([expect.stringMatching(/^2 street region/)]);
});

test('a file as people save it plays like the clean one', async () => {
  const clean = readFileSync(new URL('../scenarios/downtown.yaml', import.meta.url), 'utf8');
  const saved = clean.replace('safeZone: r0_c0', 'SafeZone:\tR0_C0').replaceAll('.##.##.##.', '. # # . # # . # # .\t');
  const settings = { maxSteps: 200 };
  const { metrics } = await play(write(`\uFEFF${saved.replaceAll('\n', '\r\n\r\n')}`), { settings });
  expect(metrics).toEqual((await play('Downtown', { settings })).metrics);
});

test('teams are one aerial and two ground robots', async () => {
  const task = await rescue.load('downtown', {});
  expect(task.teams(9)).toEqual(Array(3).fill(['aerial', 'ground', 'ground']));
  expect(task.teams(task.defaultRobots).flat().sort()).toEqual([
    ...Array(3).fill('aerial'),
    ...Array(5).fill('ground'),
  ]);
});

test('the mission can be replaced', async () => {
  expect((await rescue.load('downtown', { mission: 'Check Main Street.' })).briefing.mission).toBe(
    'Check Main Street.',
  );
});

test('the orchestrator explores on the ground when the team has no robot that flies', async () => {
  const { metrics } = await play(write('extends: downtown\nteam: { aerial: 0, ground: 5 }'));
  expect(metrics.completionRate).toBeGreaterThan(0.25);
});
