import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { readTextFile } from '@teamgraph/core/files';
import type { Jiti } from 'jiti';

const NAMED_IMPORT = /\b(?:from|import|require)\s*\(?\s*(['"`])([^'"`\n]+)\1/g;
const COMPUTED_IMPORT = /\b(?:import|require)\(\s*(?!(['"`])[^'"`$\n]*\1\s*[,)])[^\s)]/;
/** A quoted text, up to any `${`. */
const QUOTED = /['"`]([^'"`$\s]+)/g;
/** The running copy stands in for it, and has a digest of its own. */
const TEAMGRAPH = /^teamgraph(\/|$)/;

export function isCodeFile(name: string): boolean {
  return /\.[cm]?[jt]s$/i.test(name);
}

function isUsersOwn(file: string): boolean {
  return !file.split(sep).includes('node_modules');
}

function codeFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && isCodeFile(entry.name))
    .map(({ name }) => join(folder, name))
    .sort();
}

/** Whatever a computed name might be: the code beside the importer, and in each folder that its text names. */
function candidatesFor(importer: string, source: string): string[] {
  const here = dirname(importer);
  const paths = [...source.matchAll(QUOTED)].map(([, text = '']) => resolve(here, text));
  const folders = new Set([here, ...paths.flatMap((path) => (path === here ? [] : [path, dirname(path)]))]);
  return [...folders].filter((folder) => isUsersOwn(folder) && existsAsFolder(folder)).flatMap(codeFilesIn);
}

function existsAsFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The files that a plug-in's file may import, apart from installed packages. */
export function importsOf(importer: string, jiti: Jiti): string[] {
  if (!isCodeFile(importer)) return [];
  const source = readTextFile(importer);
  const named = [...source.matchAll(NAMED_IMPORT)].flatMap(([, , specifier = '']) => {
    if (TEAMGRAPH.test(specifier)) return [];
    const url = jiti.esmResolve(specifier, { parentURL: pathToFileURL(importer), try: true });
    if (!url?.startsWith('file:')) return [];
    const file = fileURLToPath(url);
    return specifier.startsWith('.') || isUsersOwn(file) ? [file] : [];
  });
  return COMPUTED_IMPORT.test(source) ? [...named, ...candidatesFor(importer, source)] : named;
}
