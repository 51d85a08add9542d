import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { readExperiment } from '../packages/sweeps/src/index.ts';
import { planSweep } from '../packages/sweeps/src/sweep/plan.ts';

// A block whose first line is a comment with a file's name is saved under that name, beside its page's other blocks.
// A YAML block is an experiment file if it is marked "yaml experiment", or has `patterns` or `grids` at its top level.

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = join(root, '.cache', 'docs');
const pageNames = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)];

function blocksOf(page, text, folder) {
  return [...text.matchAll(/^( *)```(\w+)(.*)\n([\s\S]*?)^\1```$/gm)].map(
    ({ 2: language, 3: mark, 4: code, index }) => {
      const line = text.slice(0, index).split('\n').length;
      const name = code.match(/^(?:\/\/|#|;) ([\w./-]+\.\w+)\n/)?.[1] ?? `line-${line}.${language}`;
      const isExperiment = language === 'yaml' && (mark.includes('experiment') || /^(patterns|grids):/m.test(code));
      return { place: `${page}:${line}`, language, code, isExperiment, file: join(folder, name) };
    },
  );
}

const pages = pageNames
  .filter((page) => page.endsWith('.md') && existsSync(join(root, page)))
  .map((page) => {
    const text = readFileSync(join(root, page), 'utf8');
    const folder = join(scratch, page.replace(/\W/g, '-'));
    return { page, text, folder, blocks: blocksOf(page, text, folder) };
  });

beforeAll(() => {
  rmSync(scratch, { recursive: true, force: true });
  for (const { file, code } of pages.flatMap(({ blocks }) => blocks)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, code);
  }
  vi.spyOn(console, 'log').mockImplementation(() => {});
});
afterAll(() => process.chdir(root));

describe.each(pages)('$page', ({ page, text, folder, blocks }) => {
  test.each(blocks.filter(({ language }) => language === 'ts'))('$place runs', async ({ file }) => {
    process.chdir(folder);
    await import(pathToFileURL(file).href);
  });

  test.each(blocks.filter(({ isExperiment }) => isExperiment))('$place is an experiment', async ({ file }) => {
    expect((await planSweep(readExperiment(file), { needsKey: false })).episodes).toBeGreaterThan(0);
  });

  test('links only to files that exist', () => {
    const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
    const targets = [...prose.matchAll(/\]\((?!\w+:)([^)#\s]+)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !existsSync(join(root, dirname(page), target)))).toEqual([]);
  });
});

test('every TypeScript block type-checks', async () => {
  const config = join(scratch, 'tsconfig.json');
  const compilerOptions = { tsBuildInfoFile: '../docs.tsbuildinfo' };
  writeFileSync(
    config,
    JSON.stringify({ extends: '../../tsconfig.json', compilerOptions, include: ['**/*.ts'], exclude: [] }),
  );
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const { stdout } = await promisify(execFile)(process.execPath, [tsc, '-p', config], { cwd: root }).catch((error) => ({
    stdout: error.stdout || error.message,
  }));
  expect(stdout).toBe('');
}, 300_000);
