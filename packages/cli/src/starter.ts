import { constants, copyFileSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@teamgraph/core';

/** Copies the starter files into the folder. One that is there already is the user's, and is kept. */
export function writeStarter(folder: string, inPython = false): { written: string[]; kept: string[] } {
  const outcome = { written: [] as string[], kept: [] as string[] };
  const templates = new URL(inPython ? '../templates/python/' : '../templates/', import.meta.url);
  const files = readdirSync(templates, { withFileTypes: true }).filter((entry) => entry.isFile());
  for (const name of files.map((entry) => entry.name).sort()) {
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
