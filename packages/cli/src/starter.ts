import { constants, copyFileSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@teamgraph/core';

const templates = new URL('../templates/', import.meta.url);

/** Copies the starter files into the folder. One that is there already is the user's, and is kept. */
export function writeStarter(folder: string): { written: string[]; kept: string[] } {
  const outcome = { written: [] as string[], kept: [] as string[] };
  for (const name of readdirSync(templates).sort()) {
    const file = join(folder, name);
    try {
      mkdirSync(folder, { recursive: true });
      copyFileSync(new URL(name, templates), file, constants.COPYFILE_EXCL);
      outcome.written.push(file);
    } catch (error) {
      const { code, syscall, message } = error as NodeJS.ErrnoException;
      if (code !== 'EEXIST' || syscall !== 'copyfile') throw new InputError(`cannot be written: ${message}`, { file });
      outcome.kept.push(file);
    }
  }
  return outcome;
}
