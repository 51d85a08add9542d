import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { awaitAllCallbacks } from '@langchain/core/callbacks/promises';
import { SimpleChatModel } from '@langchain/core/language_models/chat_models';
import { ChatOpenAI } from '@langchain/openai';
import { EpisodeStop } from '@teamgraph/core';
import { globSync } from 'tinyglobby';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { type GateReport, llmPlanner, replayPlanner } from '../src/index.ts';
import { DIG_BOTH, GOOD, plannerAt, runGarden, temporaryFolder } from './support/garden.ts';
import { completion, failure, inTurn, startMockServer } from './support/mock-server.ts';

const KEY = 'sk-test-0123456789abcdef';
const REST = completion({ plans: {} });
const filesIn = (folder: string) => globSync('**', { cwd: folder, absolute: true });

afterEach(() => vi.unstubAllEnvs());

test('settings reach the server whatever the model is called, and usage and cost come back', async () => {
  const server = await startMockServer(() => GOOD);
  const settings = { temperature: 0.3, reasoningEffort: 'low', maxOutputTokens: 99, extraBody: { top_k: 7 } } as const;
  const prices = { inputPrice: 10, cachedInputPrice: 1, outputPrice: 100 };
  const { metrics, calls } = await runGarden(plannerAt(server, { model: 'my-codex', ...settings, ...prices }));
  const [{ path, body }] = server.received;
  expect(path).toMatch(/\/v1\/chat\/completions$/);
  expect(body).toMatchObject({ temperature: 0.3, reasoning_effort: 'low', max_tokens: 99, top_k: 7, stream: false });
  expect(metrics).toMatchObject({ inputTokens: 100, cachedTokens: 40, outputTokens: 20, reasoningTokens: 5 });
  expect(metrics.cost).toBeCloseTo((60 * 10 + 40 * 1 + 20 * 100) / 1e6, 10);
  const { schema } = body.response_format?.json_schema ?? {};
  expect(calls[0]?.record).toEqual({ messages: body.messages, schema, reply: JSON.stringify(DIG_BOTH) });
});

test('a plan that fails the dry run goes back with the reason', async () => {
  const tooEarly = completion({ plans: { digger_0: { jobs: ['south'], actions: ['dig(south)'] } } });
  const server = await startMockServer(inTurn(tooEarly, GOOD));
  const { end, calls } = await runGarden(plannerAt(server), { settings: { precheck: true } });
  expect(end).toBe('completed');
  expect(calls[0]).toMatchObject({ refusedBy: 'check', problems: ['north is not dug'] });
  expect(server.received[1]?.body.messages.at(-1)?.content).toContain('north is not dug');
});

describe('several agents', () => {
  test('call at once up to the limit that episodes share, and time in the queue is not charged', async () => {
    let [running, most] = [0, 0];
    const server = await startMockServer(async () => {
      most = Math.max(most, ++running);
      await sleep(60);
      running--;
      return REST;
    });
    const run = (seed: number) => runGarden(plannerAt(server, { concurrency: 3 }), { robots: 6, seed });
    const startMs = performance.now();
    const calls = (await Promise.all([1, 2].map(run))).flatMap((episode) => episode.calls);
    const charged = calls.map(({ measuredSeconds = 0 }) => measuredSeconds);
    expect(most).toBe(3);
    expect(Math.min(...charged)).toBeGreaterThan(0.05);
    expect(charged.reduce((a, b) => a + b)).toBeLessThan((3.1 * (performance.now() - startMs)) / 1000);
  });

  test('may have different models, on different servers, and a key stays with its own', async () => {
    vi.stubEnv('MY_KEY', KEY);
    const [near, far] = [await startMockServer(() => REST), await startMockServer(() => REST)];
    const agentModels = ['small', { model: 'large', baseUrl: far.baseUrl }];
    const { calls } = await runGarden(plannerAt(near, { agentModels, apiKeyVariable: 'MY_KEY' }), {
      robots: 3,
      settings: { latency: 1 },
    });
    expect(calls.map(({ model }) => model)).toEqual(['small', 'large', 'small']);
    expect(near.received.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
    expect(JSON.stringify(far.received)).not.toContain(KEY);
  });
});

describe('a LangChain chat model', () => {
  test('with structured output is given the schema, and a cut-off reply is repaired', async () => {
    const server = await startMockServer(inTurn(completion('{"pl', { finish: 'length' }), GOOD));
    const model = new ChatOpenAI({ model: 'own', apiKey: KEY, configuration: { baseURL: server.baseUrl } });
    const result = await runGarden(llmPlanner({ model }));
    expect(result.end).toBe('completed');
    expect(server.received[0]?.body.response_format?.type).toBe('json_schema');
    expect(result.calls).toMatchObject([{ refusedBy: 'schema' }, { model: 'own', inputTokens: 100, cachedTokens: 40 }]);
    expect(JSON.stringify(result)).not.toContain(KEY);
  });

  test('with none is asked in text', async () => {
    class Plain extends SimpleChatModel {
      _llmType() {
        return 'plain';
      }
      async _call() {
        return JSON.stringify(DIG_BOTH);
      }
    }
    const { end, calls } = await runGarden(llmPlanner({ model: new Plain({}), onNotice: () => {} }));
    expect(end).toBe('completed');
    expect(calls).toMatchObject([{ model: 'plain', outputMode: 'json', inputTokens: null }]);
  });
});

describe('the cache', () => {
  test('gives three seeds or repeats three replies, and a rerun the same metrics with no call', async () => {
    const server = await startMockServer((_, index) =>
      completion({ plans: { digger_0: { jobs: [], actions: [`wait(${index + 2})`] } } }),
    );
    const cache = temporaryFolder();
    const runAll = async () => [
      await runGarden(plannerAt(server, { cache }), { seed: 1 }),
      await runGarden(plannerAt(server, { cache }), { seed: 2 }),
      await runGarden(plannerAt(server, { cache, repeat: 2 }), { seed: 1 }),
    ];
    const first = await runAll();
    expect(new Set(first.map(({ outcomes }) => JSON.stringify(outcomes[0]?.decision))).size).toBe(3);
    expect(await runAll()).toEqual(first);
    expect(server.received).toHaveLength(3);
    await runGarden(plannerAt(server, { cache, temperature: 1 }));
    expect(server.received).toHaveLength(4);
  });

  test('lets an episode that an outage cut off go on without paying again', async () => {
    const dig = (bed: string) => completion({ plans: { digger_0: { jobs: [], actions: [`dig(${bed})`] } } });
    const server = await startMockServer(inTurn(dig('north'), failure(503, 'Down'), dig('south')));
    const options = { cache: temporaryFolder(), retries: 0 };
    expect((await runGarden(plannerAt(server, options))).end).toBe('error');
    expect((await runGarden(plannerAt(server, options))).end).toBe('completed');
    expect(server.received).toHaveLength(3);
  });

  test('takes a damaged entry for a missing one', async () => {
    const server = await startMockServer(() => GOOD);
    const cache = temporaryFolder();
    await runGarden(plannerAt(server, { cache }));
    for (const file of filesIn(cache)) writeFileSync(file, '{"text":');
    for (const _ of [1, 2]) expect((await runGarden(plannerAt(server, { cache }))).end).toBe('completed');
    expect(server.received).toHaveLength(2);
  });
});

test('a gate hears of every call, and its budget stop replays', async () => {
  const north = completion({ plans: { digger_0: { jobs: [], actions: ['dig(north)'] } } });
  const server = await startMockServer(inTurn(failure(429, 'Slow down'), north));
  const reports: GateReport[] = [];
  const gate = {
    async acquire() {
      if (reports.some(({ usage }) => usage)) throw new EpisodeStop('budget', { code: 'SPENT', message: 'No money.' });
      return (report: GateReport) => void reports.push(report);
    },
  };
  const { end, stop, metrics, events } = await runGarden(plannerAt(server, { gate, inputPrice: 1e4, outputPrice: 0 }));
  expect(reports).toEqual([{ backOffSeconds: 0.005 }, { usage: { inputTokens: 100, outputTokens: 20, cost: 1 } }]);
  expect([end, stop?.code]).toEqual(['budget', 'SPENT']);
  expect(await runGarden(replayPlanner(events))).toMatchObject({ end, stop, metrics });
});

describe('keys', () => {
  test('that are missing are named before any call', () => {
    vi.stubEnv('OPENAI_API_KEY', '');
    vi.stubEnv('OPENAI_BASE_URL', '');
    expect(() => llmPlanner({ model: 'm' })).toThrow('set the environment variable OPENAI_API_KEY');
    expect(() => llmPlanner({ model: 'm', apiKeyVariable: 'NO_SUCH_KEY' })).toThrow('NO_SUCH_KEY');
  });

  test.each([
    [{ apiKeyVariable: KEY }, 'not a key'],
    [{ baseUrl: `http://me:${KEY}@127.0.0.1/v1` }, 'no password'],
    [{ baseUrl: `http://127.0.0.1/v1?key=${KEY}` }, 'no password'],
  ])('given in the wrong place are refused and not repeated', (options, reason) => {
    const make = () => llmPlanner({ model: 'm', ...options });
    expect(make).toThrow(reason);
    expect(make).not.toThrow(KEY);
  });

  test('for OpenAI go to no other server unasked', async () => {
    vi.stubEnv('OPENAI_API_KEY', KEY);
    const server = await startMockServer(() => GOOD);
    await runGarden(plannerAt(server));
    expect(JSON.stringify(server.received)).not.toContain(KEY);
  });

  test.each([401, 403, 503])(
    'that a server echoes, with status %i, reach no trace, result, notice or file',
    async (status) => {
      vi.stubEnv('MY_KEY', KEY);
      const server = await startMockServer(inTurn(completion(`You sent ${KEY}`), failure(status, `Bad key ${KEY}`)));
      const cache = temporaryFolder();
      const notices: string[] = [];
      const planner = plannerAt(server, { apiKeyVariable: 'MY_KEY', cache, onNotice: (text) => notices.push(text) });
      const result = await runGarden(planner);
      const stored = filesIn(cache).map((file) => readFileSync(file, 'utf8'));
      expect([result.end, stored.length]).toEqual(['error', 1]);
      expect(JSON.stringify([result, notices, stored])).not.toContain(KEY.slice(0, 10));
    },
  );
});

test('LangSmith gets nothing unless it is asked for, and never the key', async () => {
  const langsmith = await startMockServer(() => ({ body: {} }));
  vi.stubEnv('LANGSMITH_TRACING', 'true');
  vi.stubEnv('LANGSMITH_ENDPOINT', langsmith.baseUrl);
  vi.stubEnv('LANGSMITH_API_KEY', 'none');
  vi.stubEnv('MY_KEY', KEY);
  const server = await startMockServer(() => GOOD);
  const model = new ChatOpenAI({ model: 'own', apiKey: KEY, configuration: { baseURL: server.baseUrl } });
  for (const planner of [plannerAt(server), llmPlanner({ model })])
    expect((await runGarden(planner)).end).toBe('completed');
  await awaitAllCallbacks();
  expect(langsmith.received).toEqual([]);
  await runGarden(plannerAt(server, { langsmith: true, apiKeyVariable: 'MY_KEY' }));
  await awaitAllCallbacks();
  expect(JSON.stringify(langsmith.received)).toContain('Dig both beds');
  expect(JSON.stringify(langsmith.received)).not.toContain(KEY);
});

test('LangChain and the tokenizer load only when they are used', () => {
  const refuse = `export function resolve(name, context, next) {
    if (/langchain|gpt-tokenizer/.test(name) && !name.startsWith('.')) throw new Error('loaded ' + name);
    return next(name, context);
  }`;
  const program = `import { register } from 'node:module';
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(refuse)}`)});
    const { llmPlanner, withTokenCounts, loadTokenCounter } = await import(${JSON.stringify(new URL('../src/index.ts', import.meta.url))});
    withTokenCounts(llmPlanner({ model: 'm', baseUrl: 'http://127.0.0.1/v1' }));
    console.log(await loadTokenCounter().catch((error) => error.message));`;
  const output = execFileSync(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program]);
  expect(String(output)).toMatch(/^loaded gpt-tokenizer/);
});
