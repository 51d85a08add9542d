import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ChatOpenAI } from '@langchain/openai';
import { globSync } from 'tinyglobby';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { defaultConcurrency, destinationsOf, type GateReport, llmPlanner } from '../src/index.ts';
import { portableSchema, withFewEnums } from '../src/wire/json-schema.ts';
import { DIG_BOTH, GOOD, plannerAt, runGarden, temporaryFolder } from './support/garden.ts';
import { completion, failure, inTurn, type Response, startMockServer } from './support/mock-server.ts';

const good = JSON.stringify(DIG_BOTH);
const KEY = 'sk-test-0123456789abcdef';
const REST = completion({ plans: {} });
const filesIn = (folder: string) => globSync('**', { cwd: folder, absolute: true });
const dig = (bed: string) => completion({ plans: { digger_0: { jobs: [], actions: [`dig(${bed})`] } } });

afterEach(() => vi.unstubAllEnvs());

describe.each<[string, Response]>([
  ['finish_reason error', completion('{"pla', { finish: 'error' })],
  ['insufficient_system_resource', completion('', { finish: 'insufficient_system_resource' })],
  [
    'an error on the choice',
    { body: { choices: [{ message: { content: '' }, error: { code: 502, message: 'No' } }] } },
  ],
  ['nothing in it', completion('', { usage: null })],
])('a 200 with %s', (_, broken) => {
  test('is tried again, and is no call of the episode', async () => {
    const { end, calls } = await runGarden(plannerAt(await startMockServer(inTurn(broken, GOOD))));
    expect([end, calls]).toMatchObject(['completed', [{ retries: 1, outputMode: 'schema' }]]);
  });

  test('ends as an error if it lasts, and is not cached', async () => {
    const cache = temporaryFolder();
    const { end, stop } = await runGarden(plannerAt(await startMockServer(() => broken), { cache }));
    expect([end, stop?.code, filesIn(cache)]).toEqual(['error', 'MODEL_UNAVAILABLE', []]);
  });
});

test('a reply that broke off counts against the budget', async () => {
  const reports: GateReport[] = [];
  const gate = { acquire: async () => (report: GateReport) => void reports.push(report) };
  await runGarden(plannerAt(await startMockServer(inTurn(completion('{', { finish: 'error' }), GOOD)), { gate }));
  expect(reports.map(({ usage }) => usage?.outputTokens)).toEqual([20, 20]);
});

test.each([
  ['a whole reply is used', good, 1],
  ['a broken one is asked again', '{"pla', 2],
  ['an empty one is asked again', '', 2],
])('of a format 1 cache, %s', async (_, text, requests) => {
  const server = await startMockServer(() => GOOD);
  const cache = temporaryFolder();
  await runGarden(plannerAt(server, { cache }));
  for (const file of filesIn(cache)) {
    const { format: _, ...entry } = JSON.parse(readFileSync(file, 'utf8'));
    writeFileSync(file, JSON.stringify({ ...entry, text }));
  }
  for (const _ of [1, 2]) expect((await runGarden(plannerAt(server, { cache }))).metrics.plannerCalls).toBe(1);
  expect(server.received).toHaveLength(requests);
});

test('an answer that is in the reasoning alone is used', async () => {
  const reply = completion('', { message: { reasoning_content: good } });
  expect((await runGarden(plannerAt(await startMockServer(() => reply)))).end).toBe('completed');
});

describe('the output mode', () => {
  test.each([
    ['four 500s', Array(4).fill(failure(500, 'Internal error'))],
    ['an unrelated 400', [failure(400, 'Bad request')]],
    ['two unrelated 400s', Array(2).fill(failure(400, 'Bad request'))],
  ])('stays after %s', async (_, failures) => {
    const planner = plannerAt(await startMockServer(inTurn(...failures, GOOD)));
    const { end, calls } = await runGarden(planner);
    expect([end, calls, planner.settings?.outputMode]).toMatchObject([
      'completed',
      [{ outputMode: 'schema' }],
      'schema',
    ]);
  });

  const noSchemas = () =>
    startMockServer(({ response_format }) => (response_format?.type === 'json_schema' ? failure(400, 'No') : GOOD));

  test('that was used is what the settings say', async () => {
    const planner = plannerAt(await noSchemas());
    await runGarden(planner);
    expect(planner.settings?.outputMode).toBe('json');
  });

  test('is left to the sweep to change', async () => {
    const { stop } = await runGarden(plannerAt(await noSchemas(), { keepsOutputMode: true }));
    expect(stop).toMatchObject({ code: 'OUTPUT_MODE_REFUSED', message: expect.stringContaining('"json"') });
  });
});

test('a server that ignores the schema has it in every prompt after a reply that broke it', async () => {
  const server = await startMockServer(inTurn(dig('west'), dig('north'), dig('south')));
  expect((await runGarden(plannerAt(server))).end).toBe('completed');
  const hasSchema = server.received.map(({ body }) => body.messages.at(-1)?.content.includes('(north|south)'));
  expect(hasSchema).toEqual([false, true, true]);
});

test.each([
  [512, 'PROMPT_TOO_LONG'],
  [1300, undefined],
])('a count of %i for a prompt of over 1,000 words gives %s', async (prompt_tokens, code) => {
  const server = await startMockServer(() => completion(DIG_BOTH, { usage: { prompt_tokens, completion_tokens: 9 } }));
  const { stop } = await runGarden(plannerAt(server, { sections: { advice: 'dig '.repeat(1000) } }));
  expect(stop?.code).toBe(code);
});

describe('a queue in a local server', () => {
  test('does not form by default', async () => {
    let [running, most] = [0, 0];
    const server = await startMockServer(async () => {
      most = Math.max(most, ++running);
      await sleep(10);
      running--;
      return REST;
    });
    await runGarden(plannerAt(server), { robots: 4 });
    expect(most).toBe(1);
  });

  test('is not charged where the server times itself', async () => {
    const body = { ...(GOOD.body as object), timings: { prompt_ms: 4, predicted_ms: 6 } };
    const server = await startMockServer(() => sleep(50, { body }));
    const { calls } = await runGarden(plannerAt(server, { concurrency: 8 }));
    expect(calls).toMatchObject([{ measuredSeconds: 0.01, retrySeconds: 0 }]);
  });

  test('is expected of plain HTTP and private addresses alone', () => {
    const urls = ['http://gpu-box:8000/v1', 'https://192.168.1.4/v1', 'https://[::1]/v1', 'https://api.example.com/v1'];
    expect(urls.map((url) => defaultConcurrency(url))).toEqual([1, 1, 1, 8]);
  });
});

const upstream = JSON.stringify({ error: { message: 'The region is closed' } });

test.each<[Response, string, string]>([
  [failure(429, 'Request too large for m on tokens per min'), 'MODEL_RATE_LIMITED', 'Waiting cannot help'],
  [failure(429, 'TPM: Limit 6000, Requested 7300'), 'MODEL_RATE_LIMITED', 'Requested 7300'],
  [failure(429, 'Daily limit', { 'retry-after': '7200' }), 'MODEL_RATE_LIMITED', 'for 7200 s: 429 Daily limit'],
  [failure(429, 'Please try again in 2h3m1.5s.'), 'MODEL_RATE_LIMITED', 'for 7382 s'],
  [{ status: 404, body: [{ error: { code: 404, message: 'No such model' } }] }, 'MODEL_REFUSED', 'No such model'],
  [
    { status: 404, body: { error: { message: 'Provider error', metadata: { raw: upstream } } } },
    'MODEL_REFUSED',
    'closed',
  ],
  [
    { status: 403, body: { error: { message: 'Input was flagged', metadata: { reasons: ['violence'] } } } },
    'MODEL_REFUSED',
    'Input was flagged: violence.',
  ],
  [{ status: 400, body: [{ error: { message: 'API key not valid' } }] }, 'MODEL_KEY_REFUSED', 'not valid'],
])('%j fails at once, in the server’s words', async (response, code, words) => {
  const server = await startMockServer(() => response);
  const { stop } = await runGarden(plannerAt(server));
  expect(stop).toMatchObject({ code, message: expect.stringContaining(words) });
  expect(server.received).toHaveLength(1);
});

test('a server with an api-version that wants max_completion_tokens works', async () => {
  vi.stubEnv('MY_KEY', KEY);
  const refusal = failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
  const server = await startMockServer((body, index) =>
    'max_tokens' in body ? refusal : dig(index === 1 ? 'north' : 'south'),
  );
  const baseUrl = `${server.baseUrl}/chat/completions?api-version=2025-01-01-preview`;
  const { end } = await runGarden(plannerAt({ baseUrl }, { apiKeyVariable: 'MY_KEY', maxOutputTokens: 50 }));
  expect([end, server.received.length]).toEqual(['completed', 3]);
  expect(server.received[2]).toMatchObject({
    path: expect.stringMatching(/\/v1\/chat\/completions\?api-version=2025-01-01-preview$/),
    headers: { 'api-key': KEY },
    body: { max_completion_tokens: 50, response_format: { type: 'json_schema' } },
  });
});

test('the limit on output is sent for a name that the client takes for a reasoning model’s', async () => {
  const server = await startMockServer(() => GOOD);
  await runGarden(plannerAt(server, { model: 'gpt-5-mini', extraBody: { max_completion_tokens: 50 } }));
  expect(server.received[0]?.body.max_completion_tokens).toBe(50);
});

test('a long enum becomes a pattern that admits the same ids', () => {
  const ids = Array.from({ length: 1500 }, (_, index) => `job_${index}`);
  const schema = withFewEnums({ type: 'array', items: { type: 'string', enum: ids } });
  const admits = (value: string[]) => z.fromJSONSchema(schema).safeParse(value).success;
  expect(JSON.stringify(schema)).not.toContain('enum');
  expect([admits(ids), admits(['job_1500'])]).toEqual([true, false]);
});

describe('a LangChain chat model', () => {
  test('that retries by itself is charged the last attempt alone', async () => {
    const server = await startMockServer(inTurn(failure(503, 'Busy'), GOOD));
    const retrying: typeof fetch = async (...call) => {
      const first = await fetch(...call);
      return first.ok ? first : sleep(200).then(() => fetch(...call));
    };
    const configuration = { baseURL: server.baseUrl, fetch: retrying };
    const { calls } = await runGarden(
      llmPlanner({ model: new ChatOpenAI({ model: 'own', apiKey: KEY, configuration }) }),
    );
    expect(calls).toMatchObject([{ retries: 1 }]);
    expect(calls[0]?.retrySeconds).toBeGreaterThanOrEqual(0.19);
  });

  test('gets a schema without references or a null type', () => {
    const plan = { type: ['object', 'null'], properties: { kind: { type: 'string', const: 'a' } } };
    const schema = { type: 'object', properties: { r: { $ref: '#/$defs/d' } }, required: ['r'], $defs: { d: plan } };
    expect(portableSchema(schema as never)).toEqual({
      type: 'object',
      properties: { r: { type: 'object', nullable: true, properties: { kind: { type: 'string', enum: ['a'] } } } },
      required: [],
    });
  });
});

test.each([
  [
    { prompt_tokens: 100, completion_tokens: 20, total_tokens: 320 },
    { outputTokens: 220, reasoningTokens: 200, cost: 540 },
  ],
  [
    { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 },
    { inputTokens: null, outputTokens: null, cost: null },
  ],
  [
    { prompt_tokens: 100, completion_tokens: 0, prompt_cache_hit_tokens: 60 },
    { cachedTokens: 60, cost: 40 },
  ],
  [
    { prompt_tokens: 10, completion_tokens: 0, prompt_tokens_details: { cached_tokens: 90 } },
    { inputTokens: 100, cost: 10 },
  ],
])('the usage %j is read as %j', async (usage, expected) => {
  const server = await startMockServer(() => completion(DIG_BOTH, { usage }));
  const { calls } = await runGarden(plannerAt(server, { inputPrice: 1e6, cachedInputPrice: 0, outputPrice: 2e6 }));
  expect(calls).toMatchObject([expected]);
});

describe('a key in extraBody', () => {
  test.each([
    { api_key: 'abcdefgh12' },
    { a: [{ auth: { key: 'abcdefgh12' } }] },
    { user: 'sk-abcdefgh12' },
    { x: 'abcdefgh12' },
  ])('is refused, and not repeated: %j', (extraBody) => {
    vi.stubEnv('MY_KEY', 'abcdefgh12');
    const make = () => llmPlanner({ model: 'm', baseUrl: 'http://127.0.0.1/v1', apiKeyVariable: 'MY_KEY', extraBody });
    expect(make).toThrow('{key}');
    expect(make).not.toThrow('abcdefgh12');
  });

  test('follows no redirect', async () => {
    vi.stubEnv('MY_KEY', KEY);
    const other = await startMockServer(() => GOOD);
    const server = await startMockServer(() => ({ status: 307, headers: { location: other.baseUrl }, body: {} }));
    const { end } = await runGarden(plannerAt(server, { apiKeyVariable: 'MY_KEY', extraBody: { api_key: '{key}' } }));
    expect([end, other.received]).toEqual(['error', []]);
  });

  test('is sent in place of {key}, and stored nowhere', async () => {
    vi.stubEnv('MY_KEY', KEY);
    const server = await startMockServer(() => GOOD);
    const extraBody = { api_key: '{key}', prompt_cache_key: 'study' };
    const planner = plannerAt(server, { apiKeyVariable: 'MY_KEY', extraBody });
    expect(JSON.stringify([await runGarden(planner), planner.settings])).not.toContain(KEY);
    expect(server.received[0]?.body).toMatchObject({ api_key: KEY, prompt_cache_key: 'study' });
  });
});

test('the destinations name each server and the variable that goes there', () => {
  const [near, far] = ['http://127.0.0.1:1/v1', 'http://127.0.0.1:2/v1'];
  const options = { baseUrl: near, apiKeyVariable: 'MY_KEY', agentModels: ['a', { model: 'b', baseUrl: far }] };
  expect(destinationsOf(options)).toEqual([
    { model: 'a', baseUrl: near, keyVariable: 'MY_KEY' },
    { model: 'b', baseUrl: far },
  ]);
});

describe.each([
  ['refusals', completion('', { message: { refusal: 'I cannot help' } }), /I cannot help.*another model/],
  ['filtered content', completion('', { finish: 'content_filter' }), /content_filter.*content filter/],
  ['replies cut at the limit', completion('{"pl', { finish: 'length' }), /cut off.*maxOutputTokens/],
])('a server that gives only %s', (_, reply, words) => {
  test.each([2, 6000])('ends an episode of %i steps early, with the cause and the cure', async (maxSteps) => {
    const server = await startMockServer(() => reply);
    const { end, stop } = await runGarden(plannerAt(server), { settings: { maxSteps } });
    expect([end, stop?.code, stop?.message]).toEqual(['error', 'NO_VALID_DECISION', expect.stringMatching(words)]);
    expect(server.received.length).toBeLessThanOrEqual(12);
  });
});
