import { execSync } from 'node:child_process';

/** Before a suite that starts the command line or opens the pages. It takes no time if nothing has changed. */
export function setup(): void {
  execSync('npm run build', { stdio: ['ignore', 'pipe', 'inherit'] });
}
