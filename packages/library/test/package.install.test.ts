import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const INSTALL_MS = 900_000;
const root = fileURLToPath(new URL('../../..', import.meta.url));
const outside = mkdtempSync(join(tmpdir(), 'teamgraph install '));
const repository = join(outside, 'repository');
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');

// What `npm run` adds to the environment would lend the checkout's own tools to the installed package.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([key]) => !/^(npm_(?!config_)|npm_config_local_prefix|NODE_(ENV|PATH)$)/.test(key),
  ),
);
env.PATH = env.PATH.split(':')
  .filter((folder) => !folder.includes('node_modules'))
  .join(':');

async function run(cwd, command, ...args) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** A repository of the checkout's files as they are now, committed or not, with nothing built. */
async function gitUrl() {
  const files = await run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, file), join(repository, file));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  await run(repository, 'git', 'init', '--quiet');
  await run(repository, 'git', 'add', '--all');
  await run(repository, 'git', ...identity, 'commit', '--quiet', '--no-gpg-sign', '--message', 'Snapshot');
  return `git+${pathToFileURL(repository)}`;
}

let tarball = '';
beforeAll(async () => {
  const output = await run(root, 'npm', 'pack', '--pack-destination', outside);
  tarball = join(outside, output.trim().split('\n').at(-1));
}, INSTALL_MS);
afterAll(() => rmSync(outside, { recursive: true, force: true }));

test('publint finds nothing wrong with the tarball', async () => {
  const { publint } = await import('publint');
  const { messages } = await publint({
    pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer },
    level: 'warning',
  });
  expect(messages).toEqual([]);
});

describe.each([
  ['the tarball', () => tarball],
  ['a git URL', gitUrl],
])('installed from %s', (source, specifier) => {
  const project = join(outside, source);
  const teamgraph = (...args) => run(project, 'npx', '--no', 'teamgraph', ...args);
  const json = async (...args) => JSON.parse(await teamgraph(...args, '--json'));
  const example = (name) => `node_modules/teamgraph/examples/${name}`;

  beforeAll(async () => {
    mkdirSync(project);
    await run(project, 'npm', 'init', '--yes');
    await run(project, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', await specifier());
    await teamgraph('init');
  }, INSTALL_MS);

  test('runs the built-in tasks of both worlds', async () => {
    expect(await json('run', '--task', 'beechwood/hh', '--robots', '9')).toMatchObject({ end: 'completed' });
    expect(await json('run', '--task', 'downtown', '--max-steps', '50')).toMatchObject({ metrics: { steps: 50 } });
  });

  test('runs the starter test, pattern and experiment as they are, in worker threads too', async () => {
    expect(await run(project, process.execPath, '--test', '--test-reporter=tap')).toContain('# pass 2');
    const result = await json('run', '--pattern', './pattern.ts', '--robots', '9', '--trace', 'trace.jsonl');
    expect(result).toMatchObject({ pattern: 'announce', end: 'completed' });
    expect(await teamgraph('replay', 'trace.jsonl')).toContain('matches');
    const table = await teamgraph('bench', 'experiment.yaml', '--out', 'results', '--seeds', '1', '--workers', '2');
    expect(table).toMatch(/shape[\s\S]*announce/);
    const rows = readFileSync(join(project, 'results/results.jsonl'), 'utf8').trim().split('\n');
    expect(rows.map((row) => JSON.parse(row).end)).toEqual(Array(18).fill('completed'));
  });

  test('ships examples that run', async () => {
    const plugins = ['--env', example('orchard.ts'), '--pattern', example('auction.ts')];
    expect(await json('run', ...plugins)).toMatchObject({ env: 'orchard', pattern: 'auction', end: 'completed' });
    expect(await json('check', 'env', example('orchard.ts'), '--seeds', '1')).toMatchObject({ ok: true });
  });

  test('drives the Python simulator to the same result as the Node one', async () => {
    const { metrics } = await json('run', '--env', example('stdio/node-simulator.ts'));
    expect(await json('run', '--env', example('stdio/python-simulator.ts'))).toMatchObject({
      end: 'completed',
      metrics,
    });
  });

  test('finds its Python module, and runs plug-ins that use it', async () => {
    await teamgraph('init', '--python', 'python');
    const plugins = ['--pattern', 'python/pattern.py', '--planner', example('python/greedy.py')];
    expect(await json('run', ...plugins)).toMatchObject({ pattern: 'announce', planner: 'greedy', end: 'completed' });
    expect(await json('schema', 'wire')).toMatchObject({ version: 1 });
  });

  test('serves an episode and a task graph over MCP', async () => {
    const callOnce = async (args, name, input = {}) => {
      const client = new Client({ name: 'test', version: '1' });
      const server = { command: 'npx', args: ['--no', 'teamgraph', 'mcp', ...args], cwd: project, env };
      await client.connect(new StdioClientTransport(server));
      return (await client.callTool({ name, arguments: input }).finally(() => client.close())).structuredContent;
    };
    expect(await callOnce([], 'next_request')).toMatchObject({ status: 'request', agent: 'agent_0' });
    expect(await callOnce(['--graph', 'plan.json'], 'open_task', { goal: 'Write' })).toMatchObject({ ok: true });
  });

  test('has entry points that load, and types that take right use and refuse misuse', async () => {
    const use = `
      import { definePattern, runEpisode, TaskGraph } from 'teamgraph';
      import { parseBddl } from 'teamgraph/bddl';
      import { taskGraphTools } from 'teamgraph/langchain';
      import { checkPattern } from 'teamgraph/testing';
      console.log([definePattern, runEpisode, TaskGraph, parseBddl, taskGraphTools, checkPattern].map((it) => typeof it).join());`;
    writeFileSync(join(project, 'use.mjs'), use);
    expect(await run(project, process.execPath, 'use.mjs')).toBe(`${Array(6).fill('function')}\n`);
    const misuse = `
      // @ts-expect-error
      definePattern({ name: 'whole', turn: (agent) => agent.decide() });
      // @ts-expect-error
      (await runEpisode()).metrics.steps.toUpperCase();
      // @ts-expect-error
      checkPattern('shape', { seed: 1 });`;
    writeFileSync(join(project, 'use.mts'), use + misuse);
    cpSync(join(project, example('auction.ts')), join(project, 'auction.ts'));
    const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext'];
    expect(await run(project, process.execPath, tsc, ...flags, 'use.mts', 'pattern.ts', 'auction.ts')).toBe('');
  });
});
