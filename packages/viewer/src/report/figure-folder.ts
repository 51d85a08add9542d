import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readDataFile } from '@teamgraph/core/files';
import { digestOf } from '@teamgraph/episodes';
import { z } from 'zod';

const LIST_FILE = '.written.json';

const listSchema = z.array(
  z.object({
    // Inside the folder, whoever wrote the list.
    file: z.string().regex(/^([\p{L}\p{N}-]+\/)*[\p{L}\p{N}-]+\.(svg|pdf|tex)$/u),
    digest: z.string(),
    results: z.string(),
    task: z.string().optional(),
  }),
);

/** What a set of figures was drawn from. */
export interface Origin {
  /** A digest of the results. */
  readonly results: string;
  readonly task?: string;
}

function removeWithEmptyFolders(folder: string, file: string): void {
  rmSync(join(folder, file));
  for (
    let parent = dirname(file);
    parent !== '.' && readdirSync(join(folder, parent)).length === 0;
    parent = dirname(parent)
  ) {
    rmdirSync(join(folder, parent));
  }
}

/**
 * Writes the files, and removes those that an earlier report wrote for the same task or from other results. A file that
 * has been edited since is the user's, and stays.
 */
export function replaceFigures(
  folder: string,
  files: ReadonlyMap<string, string | Uint8Array>,
  origin: Origin,
): string[] {
  const listFile = join(folder, LIST_FILE);
  const earlier = (existsSync(listFile) ? readDataFile(listFile, listSchema).value : []).filter(
    ({ file }) => !files.has(file),
  );
  const kept = earlier.filter(({ results, task }) => results === origin.results && task !== origin.task);
  for (const { file, digest } of earlier.filter((entry) => !kept.includes(entry))) {
    const path = join(folder, file);
    if (existsSync(path) && digestOf(readFileSync(path)) === digest) removeWithEmptyFolders(folder, file);
  }
  const written = [...files].map(([file, content]) => ({ file, digest: digestOf(content), ...origin }));
  mkdirSync(folder, { recursive: true });
  writeFileSync(listFile, JSON.stringify([...kept, ...written]));
  return [...files].map(([file, content]) => {
    const path = join(folder, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  });
}
