import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { digestOfCode } from './code-digest.ts';

/** Whether this runs from the workspaces' TypeScript, and not from the bundle in `dist/lib`. */
export const runsFromSource = import.meta.url.endsWith('.ts');

const sibling = (path: string): URL => new URL(path, import.meta.url);

export const checkWorkerUrl = sibling(runsFromSource ? './check/worker.ts' : './check-worker.js');
const packageFile = sibling(runsFromSource ? '../../../package.json' : '../../package.json');

/** The running copy of a public entry point, such as `index` or `bddl`. */
export function entryUrl(name: string): URL {
  return sibling(runsFromSource ? `../../library/src/${name}.ts` : `./${name}.js`);
}

/** The build puts its value here. */
declare const BUILT_CODE_DIGEST: string;
export const CODE_DIGEST = runsFromSource ? digestOfCode(fileURLToPath(sibling('../../'))) : BUILT_CODE_DIGEST;
export const VERSION: string = JSON.parse(readFileSync(packageFile, 'utf8')).version;

/** A thread does not inherit the loader that lets its parent run TypeScript. */
export function threadArguments(): string[] {
  if (!runsFromSource) return [];
  const api = pathToFileURL(
    createRequire(import.meta.url)
      .resolve('tsx/esm/api')
      .replace(/\.cjs$/, '.mjs'),
  );
  return ['--import', `data:text/javascript,import { register } from ${JSON.stringify(api)}; register();`];
}
