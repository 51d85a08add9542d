import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { digestOf } from './episode/source.ts';

/** The packages that start episodes or show them. The code of every other decides how an episode goes. */
const SURROUNDING_PACKAGES = ['testing', 'statistics', 'episodes', 'mcp', 'sweeps', 'viewer', 'library', 'cli'];

/**
 * A digest of the simulating packages' source, the same on every system. Whoever edits a built-in pattern or simulator then never mixes
 * old rows with new, even without raising its version.
 */
export function digestOfCode(packagesFolder: string): string {
  const simulating = readdirSync(packagesFolder).filter(
    (name) => !SURROUNDING_PACKAGES.includes(name) && existsSync(join(packagesFolder, name, 'src')),
  );
  const texts = simulating.sort().flatMap((name) => {
    const folder = join(packagesFolder, name, 'src');
    return readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.[jt]s$/.test(file))
      .map((file) => file.replaceAll(sep, '/'))
      .sort()
      .map((file) => readFileSync(join(folder, file), 'utf8').replaceAll('\r\n', '\n'));
  });
  return digestOf(texts.join('\0'));
}
