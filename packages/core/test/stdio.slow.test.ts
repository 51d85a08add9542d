import { readFileSync } from 'node:fs';
import { defineStdioEnvironment, runEpisode } from 'teamgraph';
import { expect, test } from 'vitest';
import { loadEpisode } from '../../episodes/src/episode/load.ts';
import { scratch } from '../../episodes/test/support/scratch.ts';

const sound = readFileSync(new URL('../../../examples/stdio/simulator.mjs', import.meta.url), 'utf8');

/** The example simulator, which runs `fault` before it answers a request of this type, and notes its process id. */
function simulator(type, fault, more = {}) {
  const parsing = 'const request = JSON.parse(line);';
  const source = `import { appendFileSync } from 'node:fs';
    appendFileSync('pids', process.pid + '\\n');
    ${sound.replace(parsing, `${parsing} if (request.type === '${type}') { ${fault} }`)}`;
  const { folder, lines, path } = scratch({ 'simulator.mjs': source });
  const child = { command: process.execPath, args: ['simulator.mjs'], folder, ...more };
  const env = defineStdioEnvironment({ name: 'faulty', tasks: ['pipeline'], ...child });
  const expectAllGone = () => {
    expect(lines('pids').length).toBeGreaterThan(0);
    for (const pid of lines('pids')) expect(() => process.kill(Number(pid), 0)).toThrow('ESRCH');
  };
  return { env, expectAllGone, path };
}

test.each([
  [
    'crashes',
    'step',
    'console.error("out of fuel"); process.exit(3);',
    'ended with status 3. Its last words: out of fuel',
  ],
  ['crashes at once', 'reset', 'process.exit(0);', 'ended with status 0'],
  ['logs to its output', 'step', 'console.log("debug: hi");', 'not JSON: "debug: hi"'],
  ['answers twice', 'step', 'console.log(JSON.stringify(state()) + "\\n{}"); continue;', 'nobody asked for'],
  ['leaves out a field', 'step', 'console.log("{}"); continue;', 'bad reply to "step": completionRate: missing'],
  ['answers null', 'step', 'console.log("null"); continue;', 'bad reply to "step"'],
  ['floods', 'step', 'process.stdout.write("x".repeat(2e7)); continue;', 'more than 16 MiB'],
  ['hangs', 'step', 'for (;;);', 'did not answer "step" within 4 s'],
])('a simulator that %s ends the episode with the cause, and is closed', async (_, type, fault, words) => {
  const { env, expectAllGone } = simulator(type, fault, { timeoutSeconds: words.includes('within') ? 4 : 20 });
  const { end, stop } = await runEpisode({ env });
  expect({ end, message: stop?.message }).toEqual({ end: 'error', message: expect.stringContaining(words) });
  expectAllGone();
});

test('a simulator that stays after its input has closed is ended', async () => {
  const { env, expectAllGone } = simulator('reset', 'setInterval(() => {}, 1000);');
  expect(await runEpisode({ env })).toMatchObject({ end: 'completed' });
  expectAllGone();
});

test('a cancelled episode closes its simulator', async () => {
  const { env, expectAllGone } = simulator('step', 'for (;;);');
  const controller = new AbortController();
  const onEvent = ({ type }) => type === 'plans' && setTimeout(() => controller.abort(), 50);
  await expect(runEpisode({ env, onEvent, signal: controller.signal })).rejects.toMatchObject({ name: 'AbortError' });
  expectAllGone();
});

test('a refusal is bad input', async () => {
  const { env, expectAllGone } = simulator('reset', 'console.log(\'{"error":"too many rovers"}\'); continue;');
  await expect(runEpisode({ env })).rejects.toMatchObject({ name: 'InputError', message: /too many rovers/ });
  expectAllGone();
});

test('a program that does not exist is named', async () => {
  const { env } = simulator('none', '', { command: './no-such-simulator' });
  await expect(runEpisode({ env })).rejects.toThrow('"./no-such-simulator simulator.mjs" could not be started');
});

test('CRLF, blank lines and null for a missing value read as the clean reply', async () => {
  const untidy = `console.log('\\r\\n' + JSON.stringify({ ...step(request), changes: null }) + '\\r'); continue;`;
  const { metrics } = await runEpisode({ env: simulator('none', '').env });
  expect(await runEpisode({ env: simulator('step', untidy).env })).toMatchObject({ end: 'completed', metrics });
});

test('the simulator’s script is part of a result’s identity', async () => {
  const { env, path } = simulator('none', '');
  expect((await env.load('pipeline', {})).files).toEqual([path('simulator.mjs')]);
});

test.each([
  [{}, 0],
  [{ knowledge: 'local' }, 1],
  [{ profile: 'field' }, 1],
  [{ profile: 'field', knowledge: 'given' }, 0],
])('with %j, the user is told %i times that no facts are exchanged', async (settings, count) => {
  const { notes } = await loadEpisode({ env: simulator('none', '').env, settings });
  expect(notes).toEqual(Array(count).fill(expect.stringContaining('takes in no facts')));
});
