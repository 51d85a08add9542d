import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const folder = mkdtempSync(join(tmpdir(), 'wire-'));
afterAll(() => rmSync(folder, { recursive: true }));
let files = 0;

export function write(text: string, name = `plugin${++files}.py`) {
  const file = join(folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

/** Line 1 of the file is the imports. */
export const python = (...lines: string[]) => write(['import os, sys, time, teamgraph', ...lines, ''].join('\n'));
export const example = (name: string) => fileURLToPath(new URL(`../../../examples/python/${name}`, import.meta.url));
