import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { coalitions, defineCoalitionsTask } from '@teamgraph/coalitions';
import { afterAll, expect, test } from 'vitest';
import { onALine } from './support.ts';

const folder = mkdtempSync(join(tmpdir(), 'coalitions-'));
afterAll(() => rmSync(folder, { recursive: true }));
const good = onALine(
  [
    [1, 0],
    [0, 1],
  ],
  [
    [10, [1, 0], 5],
    [20, [1, 1], 7],
  ],
  [[1, 2]],
);

function load(text) {
  const file = join(folder, 'instance.json');
  writeFileSync(file, text);
  return coalitions.load(file, {});
}

test.each([
  [{ Q: [[1, 0], [1]] }, 'Q[1]: has 1 skills, but Q[0] has 2'],
  [{ R: good.R.with(1, [1, 0, 0]) }, 'R[1]: has 3 skills, but Q[0] has 2'],
  [{ T_e: [0, 5, 0] }, 'T_e: has 3 entries, but R has 4 places'],
  [{ T_t: good.T_t.with(2, [1]) }, 'T_t[2]: has 1 entries, but R has 4 places'],
  [{ task_locations: [[0, 0]] }, 'task_locations: has 1 entries'],
  [{ Q: [[1, 0]] }, 'R[2][1]: needs skill B, which no robot in Q has'],
  [{ R: good.R.with(1, [0, 0]) }, 'R[1]: a job must need at least one skill'],
  [{ R: good.R.with(0, [1, 0]) }, 'R[0]: this place is the start'],
  [
    {
      precedence_constraints: [
        [1, 2],
        [2, 1],
      ],
    },
    'precedence_constraints[1]: 2 before 1 closes a cycle',
  ],
  [{ precedence_constraints: [[1, 1]] }, 'precedence_constraints[0]: 1 before 1 closes a cycle'],
  [{ precedence_constraints: [[1, 3]] }, 'precedence_constraints[0]: place 3 is not a job; the jobs are places 1 to 2'],
  [{ T_e: [0, -5, 7, 0] }, 'T_e[1]: expected at least 0'],
])('%j is refused with its key and cause', (change, message) => {
  expect(() => defineCoalitionsTask({ ...good, ...change })).toThrow(message);
});

test('a file may have a BOM, CRLF line ends and numbers written 1.0', async () => {
  const text = JSON.stringify(good, null, 1)
    .replaceAll(/\b([01])\b/g, '$1.0')
    .replaceAll('\n', '\r\n');
  expect((await load(`\ufeff${text}`)).info).toEqual({ jobs: 2, dependencies: 1, fleet: 'A B' });
});

test('a fault in a file is refused with its line', () => {
  const text = JSON.stringify({ ...good, T_e: [0] }).replace('"T_e"', '\n"T_e"');
  expect(() => load(text)).toThrow('instance.json:2:1: T_e: has 1 entries');
});

test('a file fixes the number of robots', () => {
  expect(() => defineCoalitionsTask(good).teams(9)).toThrow('has 2 robots, so robots cannot be 9');
});

test.each([
  ['coalitions:jobs=3,dependencies=4', '3 jobs can have at most 3'],
  ['coalitions:job=3', 'did you mean "jobs"'],
  ['coalitions/smal', 'did you mean "coalitions/small"'],
])('%s is refused', (name, message) => {
  expect(() => coalitions.load(name, {})).toThrow(message);
});
