import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

/** Runs `NAME-peer.py` in an environment of its own that has the PyPI requirement, with JSON in and out. */
export function runPeer<Output>(name: string, requirement: string, input: unknown): Output {
  const venv = pathOf(`../.cache/${name}-venv`);
  const python = `${venv}/bin/python`;
  if (!existsSync(python)) execFileSync('python3', ['-m', 'venv', venv], { stdio: 'inherit' });
  execFileSync(python, ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', requirement], {
    stdio: 'inherit',
  });
  return JSON.parse(
    execFileSync(python, [pathOf(`${name}-peer.py`)], { input: JSON.stringify(input), encoding: 'utf8' }),
  );
}
