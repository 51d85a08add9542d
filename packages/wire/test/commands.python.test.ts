import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { example, folder, python } from './helpers.ts';

const bin = fileURLToPath(new URL('../../cli/bin/teamgraph.js', import.meta.url));
const teamgraph = async (...args: string[]) =>
  (await promisify(execFile)(process.execPath, [bin, ...args], { cwd: folder, maxBuffer: 2 ** 26 })).stdout;
const json = async (...args: string[]) => JSON.parse(await teamgraph(...args, '--json'));

test('the starter runs, replays, passes its check and sweeps in worker threads', async () => {
  await teamgraph('init', '--python');
  const plugins = ['--pattern', './pattern.py', '--planner', './planner.py'];
  const result = await json('run', ...plugins, '--robots', '9', '--trace', 'trace.jsonl');
  expect(result).toMatchObject({ pattern: 'announce', planner: 'shy', end: 'completed' });
  expect(await teamgraph('replay', 'trace.jsonl')).toContain('matches');
  expect(await json('check', 'pattern', './pattern.py', '--seeds', '1')).toMatchObject({ ok: true });
  await teamgraph('bench', 'experiment.yaml', '--out', 'results', '--seeds', '1', '--workers', '2');
  const rows = readFileSync(join(folder, 'results/results.jsonl'), 'utf8').trim().split('\n');
  expect(rows.map((row) => JSON.parse(row).end)).toEqual(Array(18).fill('completed'));
}, 600_000);

test('the PettingZoo world passes its check', async () => {
  expect(await json('check', 'env', example('spread.py'), '--seeds', '1')).toMatchObject({ ok: true });
}, 600_000);

test('schema prints the protocol and the formats of files', async () => {
  const schemas = await json('schema');
  expect(schemas.wire.host['agent.send'].params.properties).toHaveProperty('to');
  expect(schemas['rescue-scenario'].properties).toHaveProperty('checks');
  expect(await json('schema', 'experiment')).toEqual(schemas.experiment);
});

function isRunning(pid: number) {
  try {
    // An orphan that nobody has collected yet is a zombie.
    return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z');
  } catch {
    return false;
  }
}

test.each(['SIGKILL', 'SIGINT'] as const)('a program that is stuck ends when the command gets %s', async (signal) => {
  const pattern = python(
    '@teamgraph.pattern(timeout_seconds=600)',
    'async def stuck(agent):',
    '    print(f"pid {os.getpid()}", file=sys.stderr)',
    '    while True: pass',
  );
  const command = spawn(process.execPath, [bin, 'run', '--pattern', pattern]);
  const [log] = await once(command.stderr, 'data');
  const pid = Number(/pid (\d+)/.exec(log)?.[1]);
  expect(isRunning(pid)).toBe(true);
  command.kill(signal);
  await once(command, 'exit');
  await vi.waitFor(() => expect(isRunning(pid)).toBe(false), 30_000);
});
