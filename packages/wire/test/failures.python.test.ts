import { runEpisode } from 'teamgraph';
import { expect, test, vi } from 'vitest';
import { python } from './helpers.ts';

const planner = (body: string) => ({
  planner: python('@teamgraph.planner(timeout_seconds=3)', 'def broken(request):', `    ${body}`),
});
const pattern = (body: string) => ({
  pattern: python('@teamgraph.pattern(timeout_seconds=3, links=False)', 'async def broken(agent):', `    ${body}`),
});

test.each([
  ['raises', '1 / 0', /ZeroDivisionError: division by zero/, 4],
  ['exits', 'sys.exit(3)', /SystemExit: 3/, 4],
  ['crashes', 'import ctypes; ctypes.string_at(0)', /ended with SIGSEGV/, 4],
  ['hangs', 'while True: pass', /did not answer "p\w+\.\w+" within 3 s/, 4],
  ['prints', 'print("hello")', /print with file=sys.stderr/, 4],
  ['returns the wrong shape', 'return {"decison": {}}', /wrong shape/, 2],
  ['returns what is not JSON', 'return {1, 2}', /a set cannot be sent/, 2],
])('a planner or a pattern that %s ends its episode with the cause and the line', async (_name, body, cause, line) => {
  for (const plugin of [planner(body), pattern(body)]) {
    const { end, stop, place } = await runEpisode(plugin);
    expect([end, stop?.message, place]).toEqual([
      'error',
      expect.stringMatching(cause),
      expect.stringMatching(`\\.py:${line}$`),
    ]);
  }
});

test.each([
  ['agent.send(agent.others, "hi")', /link/],
  ['import asyncio; await asyncio.sleep(0)', /may await only agent.decide/],
  ['await agent.decide(mesage="hi")', /unknown key "mesage"; did you mean "message"/],
  ['agent.observation.draft().cost("nothing", [])', /unknown job "nothing"/],
  ['agent.memory.setdefault("first", agent).robots', /used after the turn/],
])('a pattern that does `%s` is told why not', async (body, cause) => {
  const { end, stop } = await runEpisode({ ...pattern(body), robots: 9 });
  expect([end, stop?.message]).toEqual(['error', expect.stringMatching(cause)]);
});

test('a crash costs one episode, and the next gets a new process', async () => {
  const options = planner('return os._exit(9) if request.step > 0 else request.rules()');
  expect((await runEpisode(options)).stop?.message).toContain('ended with status 9');
  expect((await runEpisode({ ...options, maxSteps: 1 })).end).toBe('step-limit');
});

test.each([
  [['def broken(:'], /\.py:2: failed to load: SyntaxError/],
  [['import no_such_module'], /\.py:2: failed to load: ModuleNotFoundError/],
  [['x = 1'], /defines no pattern; put @teamgraph.pattern\(\)/],
  [['@teamgraph.pattern', 'async def a(agent): pass'], /\.py:2: .*with the brackets/],
  [['@teamgraph.pattern()', 'def a(agent): pass'], /write async def a/],
  [['@teamgraph.pattern(loop={"wait": "until"})', 'async def a(agent): pass'], /did you mean "waits"/],
  [
    ['@teamgraph.pattern(options={"n": teamgraph.option(1, minimum=2)})', 'async def a(agent): pass'],
    /"n" needs a default/,
  ],
])('%j is refused before any episode', async (lines, cause) => {
  await expect(runEpisode({ pattern: python(...lines) })).rejects.toThrow(cause);
});

test('the interpreter is the chosen one, or else that of the active virtual environment', async () => {
  const load = () => runEpisode(planner('pass')).finally(() => vi.unstubAllEnvs());
  vi.stubEnv('TEAMGRAPH_PYTHON', '/no/such/python');
  await expect(load()).rejects.toThrow(/could not be started: spawn \/no\/such\/python.*TEAMGRAPH_PYTHON/);
  vi.stubEnv('TEAMGRAPH_PYTHON', '').stubEnv('VIRTUAL_ENV', '/no/such/venv');
  await expect(load()).rejects.toThrow('/no/such/venv/bin/python');
});
