import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { z } from 'zod';
import { readDataFile } from '../src/files.ts';

const folder = mkdtempSync(join(tmpdir(), 'files-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(text: string) {
  const file = join(folder, 'data.yaml');
  writeFileSync(file, text);
  return readDataFile(file, z.strictObject({ name: z.string(), size: z.strictObject({ x: z.number() }) })).value;
}

test.each([
  ['\n```yaml\nname: a\nsize: { x: 1 }\n```\n', /:2:1: .*Markdown fence/],
  ['name:\u00a0a\nsize: { x: 1 }', /:1:6: .*no-break space/],
  ['name: a\nsize:\n\u00a0\u00a0x: 1', /:3:1: .*no-break space/],
  ['name: 5\u00a0km\nsize: { y: 1 }', /unknown key "y"/],
])('names the cause in %j', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test('a no-break space inside a text is kept', () => {
  expect(read('name: "note:\u00a0a"\nsize: { x: 1 }').name).toBe('note:\u00a0a');
});

function readAs(schema, text) {
  const file = join(folder, 'other.yaml');
  writeFileSync(file, text);
  return readDataFile(file, schema).value;
}

test.each([
  ['a: &x\n  b: [1, *x]', /:2:10: the alias \*x stands inside &x/],
  ['a: *x\nb: &x 1', /:1:4: the alias \*x has no anchor/],
  [
    Array.from({ length: 12 }, (_, n) => `k${n}: &k${n} [${Array(9).fill(n ? `*k${n - 1}` : 'a')}]`).join('\n'),
    /:7:\d+: the aliases stand for more than the limit/,
  ],
])('aliases that cannot be written out are refused: %#', (text, message) => {
  expect(() => readAs(z.unknown(), text)).toThrow(message);
});

test('an anchor can be used any number of times, and merged', () => {
  expect(readAs(z.array(z.string()), `[&w light${', *w'.repeat(3000)}]`)).toEqual(Array(3001).fill('light'));
  expect(readAs(z.unknown(), 'a: &a { x: 1, y: 2 }\nb: { <<: *a, y: 3 }').b).toEqual({ x: 1, y: 3 });
});

test('numbers and booleans in quotes are read where no text fits', () => {
  const sizes = z.union([z.int(), z.array(z.int())]);
  const schema = z.strictObject({ one: sizes, many: sizes, on: z.boolean(), name: z.string() });
  const text = 'One: "9"\nmany: ["3", 6, " 15"]\non: "False"\nname: "7"';
  expect(readAs(schema, text)).toEqual({ one: 9, many: [3, 6, 15], on: false, name: '7' });
  expect(() => readAs(z.strictObject({ one: sizes }), 'one: "9 robots"')).toThrow('got "9 robots"');
  expect(() => readAs(z.strictObject({ one: sizes }), 'one: ""')).toThrow('got ""');
});
