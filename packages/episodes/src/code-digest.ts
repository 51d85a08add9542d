import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { digestOf } from './episode/source.ts';

/** The packages whose code decides how an episode goes. */
const SIMULATING_PACKAGES = ['task-graph', 'bddl', 'core', 'patterns', 'household', 'rescue', 'planners'];

/**
 * A digest of their source, the same on every system. Whoever edits a built-in pattern or simulator then never mixes
 * old rows with new, even without raising its version.
 */
export function digestOfCode(packagesFolder: string): string {
  const texts = SIMULATING_PACKAGES.flatMap((name) => {
    const folder = join(packagesFolder, name, 'src');
    return readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.[jt]s$/.test(file))
      .map((file) => file.replaceAll(sep, '/'))
      .sort()
      .map((file) => readFileSync(join(folder, file), 'utf8').replaceAll('\r\n', '\n'));
  });
  return digestOf(texts.join('\0'));
}
