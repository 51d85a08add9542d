// The last release, built from this repository's history, so that a benchmark can run it beside today's code.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const RELEASE = '6663191';
const root = fileURLToPath(new URL('..', import.meta.url));
const binIn = (folder: string): string => join(folder, 'packages/cli/bin/teamgraph.js');

export const todaysBin = binIn(root);

/** The release's command line. The first call builds it, outside the checkout. */
export function releasedBin(): string {
  const folder = join(homedir(), '.cache', 'teamgraph', RELEASE);
  if (!existsSync(join(folder, 'dist/lib/cli.js'))) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const run = (command: string, ...args: string[]): unknown =>
      execFileSync(command, args, { cwd: folder, stdio: ['ignore', 2, 2] });
    run('git', 'clone', '--quiet', '--no-checkout', root, '.');
    run('git', 'checkout', '--quiet', RELEASE);
    run('npm', 'ci', '--no-audit', '--no-fund');
  }
  return binIn(folder);
}
