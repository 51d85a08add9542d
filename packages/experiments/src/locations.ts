import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** Whether this runs from the workspaces' TypeScript, and not from the bundle in `dist/lib`. */
export const runsFromSource = import.meta.url.endsWith('.ts');

const sibling = (path: string): URL => new URL(path, import.meta.url);

export const presetsFolder = fileURLToPath(sibling('../presets/'));
export const workerUrl = sibling(runsFromSource ? './sweep/worker.ts' : './worker.js');
const packageFile = sibling(runsFromSource ? '../../../package.json' : '../../package.json');

/** The running copy of a public entry point, such as `index` or `bddl`. */
export function entryUrl(name: string): URL {
  return sibling(runsFromSource ? `../../library/src/${name}.ts` : `./${name}.js`);
}

/** The folder of teamgraph's own code. */
export const codeFolder = fileURLToPath(sibling(runsFromSource ? '../../' : './'));
export const VERSION: string = JSON.parse(readFileSync(packageFile, 'utf8')).version;
