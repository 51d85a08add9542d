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
