import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

/** Node's arguments for the built command line, which starts ten times sooner than its source. */
export const commandLine = [fileURLToPath(new URL('../../../cli/bin/teamgraph.js', import.meta.url))];

/** A pattern file that runs `before` at each turn, on its line 5, and then plans alone. */
export function patternSource(before = '', name = 'mine'): string {
  return `import { definePattern, z } from 'teamgraph';
export default definePattern({
  name: '${name}', options: z.strictObject({ pauseSeconds: z.number().default(0) }),
  async turn(agent, { options }) {
    ${before}
    await agent.pause(options.pauseSeconds);
    return (await agent.decide()).plans;
  },
});`;
}

export interface Running {
  child: ChildProcess;
  stderr(): string;
  ended: Promise<{ status: number | null; stdout: string; stderr: string }>;
}

/** A folder outside the repository that holds `chores.ts`, and goes with the test. */
export function scratch(files: Record<string, string> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'teamgraph-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name: string) => join(folder, name);
  const write = (name: string, text: string) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text);
    return path(name);
  };
  const read = (name: string) => readFileSync(path(name), 'utf8');
  const lines = (name: string) => (existsSync(path(name)) ? read(name).split('\n').slice(0, -1) : []);
  cpSync(new URL('./chores.ts', import.meta.url), path('chores.ts'));
  for (const [name, text] of Object.entries(files)) write(name, text);

  /** Starts the command line in the folder. */
  const start = (...args: string[]): Running => {
    const child = spawn(process.execPath, [...commandLine, ...args], { cwd: folder });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        output[stream] += text;
      });
    }
    const ended = once(child, 'close').then(([status]) => ({ status, ...output }));
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await ended;
    });
    return { child, ended, stderr: () => output.stderr };
  };
  const size = (name: string) => statSync(path(name), { throwIfNoEntry: false })?.size ?? 0;
  return { folder, path, write, read, lines, size, start, run: (...args: string[]) => start(...args).ended };
}

export const LONG_WAIT = { timeout: 100_000, interval: 20 };
