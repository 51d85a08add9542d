import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import released from './released/exports.generated.json' with { type: 'json' };

const read = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, captured]) => captured);
const namesIn = (lists: string[]) => lists.flatMap((list) => captures(list, /(\w+)\s*(?:,|$)/g));

function exportsOf(entry: string) {
  const source = read(`packages/library/src/${entry}.ts`);
  expect(source).not.toMatch(/^export (type )?\*/m);
  const declared = captures(source, /^export (?:async )?(?:function|const|class|interface|type) (\w+)/gm);
  return [...namesIn(captures(source, /^export (?:type )?\{([^}]*)\}/gm)), ...declared];
}

const entries = readdirSync(new URL('../src', import.meta.url)).map((file) => file.replace('.ts', ''));
const reference = read('docs/api.md');

describe.each(entries)('the entry %s', (entry) => {
  test('exports only names that docs/api.md lists', () => {
    const documented = new Set(captures(reference, /`(\w+)/g));
    expect(exportsOf(entry).filter((name) => !documented.has(name))).toEqual([]);
  });

  test('still exports every released name', () => {
    expect(exportsOf(entry)).toEqual(expect.arrayContaining(released[entry]?.split(' ') ?? []));
  });
});

test('every name that docs/api.md lists is exported', () => {
  const tables = captures(reference, /^\| (?:Export|Building block) \|.*\n((?:\|.*\n)+)/gm).join('');
  const lists = [...captures(tables, /^\| (`.*?) \|/gm), ...captures(reference, /^Types: (.*)/gm)];
  const exported = new Set(entries.flatMap(exportsOf));
  expect(captures(lists.join(), /`(\w+)/g).filter((name) => !exported.has(name))).toEqual([]);
});

test('the built-in patterns use only what a user’s pattern can', () => {
  const files = readdirSync(new URL('../../patterns/src', import.meta.url), { recursive: true });
  const sources = files.filter((file) => file.endsWith('.ts')).map((file) => read(`packages/patterns/src/${file}`));
  const imported = namesIn(captures(sources.join('\n'), /import (?:type )?\{([^}]*)\} from '@teamgraph\//g));
  const exported = new Set(exportsOf('index'));
  expect(imported).toContain('definePattern');
  expect([...new Set(imported)].filter((name) => !exported.has(name))).toEqual([]);
});
