import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { replayPlanner } from '../src/index.ts';
import { withoutKey } from '../src/llm/keys.ts';
import { DIG_BOTH, GOOD, plannerAt, runGarden } from './support/garden.ts';
import { completion, failure, inTurn, startMockServer, USAGE } from './support/mock-server.ts';

const good = JSON.stringify(DIG_BOTH);
const decoy = JSON.stringify({ plans: { digger_0: { jobs: [], actions: ['wait(5)'] } } });
const planOf = (...actions: string[]) => ({ plans: { digger_0: { jobs: [], actions } } });

describe('a server that rejects response_format', () => {
  test.each([
    ['400', failure(400, 'response_format is not supported'), 1],
    ['500', failure(500, 'Unsupported json_schema'), 1],
    ['400 with no hint', failure(400, 'Bad request'), 2],
    ['500 with no hint', failure(500, 'Internal error'), 4],
  ])('with %s is asked in a simpler mode from then on', async (name, rejection, tries) => {
    const server = await startMockServer(({ response_format, messages }) => {
      if (response_format?.type === 'json_schema') return rejection;
      return completion(planOf(messages[1]?.content.includes('north is dug') ? 'dig(north)' : 'dig(south)'));
    });
    const notices: string[] = [];
    const { end, calls } = await runGarden(plannerAt(server, { onNotice: (notice) => notices.push(notice) }));
    expect(end).toBe('completed');
    const modes = server.received.map(({ body }) => body.response_format?.type);
    const proof = name.includes('no hint') ? ['json_schema'] : [];
    expect(modes).toEqual([...Array(tries).fill('json_schema'), 'json_object', ...proof, 'json_object']);
    expect(calls.map(({ outputMode }) => outputMode)).toEqual(['json', 'json']);
    expect(server.received.at(-1)?.body.messages.at(-1)?.content).toContain('(north|south)');
    expect(notices.filter((notice) => notice.includes('output mode "json"'))).toHaveLength(1);
  });

  test('altogether is asked for plain text, which is still checked', async () => {
    const replies = [completion(planOf('dig(west)')), GOOD];
    const server = await startMockServer(({ response_format }) =>
      response_format ? failure(500, 'response_format: no') : (replies.shift() ?? GOOD),
    );
    const { end, calls } = await runGarden(plannerAt(server));
    expect(end).toBe('completed');
    expect(calls).toMatchObject([{ outputMode: 'text', refusedBy: 'schema' }, { outputMode: 'text' }]);
    expect(server.received).toHaveLength(4);
  });
});

test.each([
  ['a Markdown fence', completion(`Here it is:\n\`\`\`json\n${good}\n\`\`\`\nGood luck {all}.`)],
  ['prose', completion(`My plan is ${good}.`)],
  ['a think block with a decoy', completion(`<think>Maybe \`\`\`json\n${decoy}\`\`\`</think>\n${good}`)],
  ['a think block that the template opened', completion(`Maybe ${decoy}</think>\`\`\`\n${good}\`\`\``)],
  ['a reasoning field', completion(good, { message: { reasoning: decoy } })],
])('only the answer is used from a reply with %s', async (_, reply) => {
  const { end, metrics } = await runGarden(plannerAt(await startMockServer(() => reply)));
  expect([end, metrics.plannerCalls, metrics.inputTokens]).toEqual(['completed', 1, 100]);
});

describe.each([
  ['cut-off JSON', completion(good.slice(0, 40), { finish: 'length' }), 'cut off'],
  ['invalid JSON', completion('{"plans": {digger_0}}'), 'not one valid JSON object'],
  ['two objects', completion(`${decoy} or ${good}`), 'not one valid JSON object'],
  ['an unclosed think block', completion(`<think>${decoy}`), 'no answer'],
  ['null', completion('null'), 'must be a JSON object'],
  ['[]', completion('[]'), 'must be a JSON object'],
  ['{}', completion('{}'), '"plans" is missing'],
  ['no content', completion('', { message: { content: null } }), 'no answer'],
  ['a mangled id', completion(planOf('dig(north)', 'dig(souht)')), 'did you mean "south"'],
  ['a mangled robot', completion({ plans: { digger0: DIG_BOTH.plans.digger_0 } }), 'did you mean "digger_0"'],
  ['too long a wait', completion(planOf('wait(6)')), 'from 1 to 5'],
])('a reply of %s', (_, bad, reason) => {
  test('goes back with the reason, and its tokens count', async () => {
    const server = await startMockServer(inTurn(bad, GOOD));
    const { end, metrics } = await runGarden(plannerAt(server));
    expect(end).toBe('completed');
    expect(server.received[1]?.body.messages.at(-1)?.content).toContain(reason);
    expect(metrics).toMatchObject({ plannerCalls: 2, inputTokens: 200, outputTokens: 40, invalidDecisions: 0 });
  });

  test('is tried three times, and nothing runs', async () => {
    const { metrics, outcomes } = await runGarden(plannerAt(await startMockServer(() => bad)));
    expect(metrics).toMatchObject({ completionRate: 0, plannerCalls: 3, outputTokens: 60, invalidDecisions: 1 });
    expect(outcomes[0]?.decision).toBeUndefined();
  });
});

describe('a rate limit', () => {
  test.each([
    ['in the body of a 200', { body: { error: { code: 429, message: 'Slow down' } } }, 0.2],
    ['with no Retry-After', failure(429, 'Slow down'), 0.2],
    ['with Retry-After', failure(429, 'Slow down', { 'retry-after': '0.3' }), 0.3],
    ['with a Retry-After over the cap', failure(429, 'Slow down', { 'retry-after': '60' }), 0.4],
  ])('%s is waited out, visibly, and not charged', async (_, limited, seconds) => {
    const server = await startMockServer(inTurn(limited, GOOD));
    const notices: string[] = [];
    const options = { backoffSeconds: 0.2, maxBackoffSeconds: 0.4, onNotice: (notice: string) => notices.push(notice) };
    const { end, calls, metrics } = await runGarden(plannerAt(server, options));
    const [first, second] = server.received.map(({ atMs }) => atMs / 1000);
    expect(end).toBe('completed');
    expect(second - first).toBeGreaterThanOrEqual(seconds);
    expect(notices).toEqual([expect.stringContaining(`pause for ${seconds} s`)]);
    expect(metrics.retrySeconds).toBeGreaterThan(seconds * 0.9);
    expect(metrics.missionSeconds).toBeCloseTo(2 + (calls[0]?.measuredSeconds ?? 0), 3);
    expect(calls).toMatchObject([{ retries: 1 }]);
  });

  test('holds back every episode in the process', async () => {
    const server = await startMockServer(inTurn(failure(429, 'Slow down', { 'retry-after': '0.4' }), GOOD));
    let other: ReturnType<typeof runGarden> | undefined;
    await runGarden(plannerAt(server, { onNotice: () => (other = runGarden(plannerAt(server))) }));
    expect((await other)?.end).toBe('completed');
    const [first, ...later] = server.received.map(({ atMs }) => atMs);
    expect(Math.min(...later) - first).toBeGreaterThanOrEqual(400);
  });
});

describe('an outage', () => {
  test.each([
    ['a server that keeps failing', () => failure(503, 'Overloaded'), 'MODEL_UNAVAILABLE', 'Overloaded', 4],
    ['a page that is no completion', () => ({ body: 'Welcome' }), 'MODEL_UNAVAILABLE', 'no choices', 4],
    ['a 401', () => failure(401, 'Who are you?'), 'MODEL_KEY_REFUSED', 'apiKeyVariable', 1],
    ['an unknown model', () => failure(404, 'No model mock'), 'MODEL_REFUSED', 'No model mock', 1],
    ['a spent quota', () => failure(429, 'Pay up', {}, 'insufficient_quota'), 'MODEL_QUOTA_SPENT', 'Pay up', 1],
    [
      'a prompt too long for OpenAI',
      () => failure(400, 'Too many tokens in the messages and schema', {}, 'context_length_exceeded'),
      'PROMPT_TOO_LONG',
      'too long',
      1,
    ],
    [
      'a prompt too long, in a body with no "error"',
      () => ({ status: 400, body: { object: 'error', message: 'The maximum context length is 4096 tokens.' } }),
      'PROMPT_TOO_LONG',
      '4096',
      1,
    ],
    [
      'a prompt too long for llama.cpp',
      () => failure(400, 'request (9031 tokens) exceeds the available context size (8192 tokens)'),
      'PROMPT_TOO_LONG',
      '9031',
      1,
    ],
  ])('from %s is an error with its cause, and replays', async (_, respond, code, cause, requests) => {
    const server = await startMockServer(respond);
    const { end, stop, events, outcomes, metrics } = await runGarden(plannerAt(server));
    expect({ end, stop }).toMatchObject({ end: 'error', stop: { code, message: expect.stringContaining(cause) } });
    expect(outcomes).toEqual([]);
    expect(server.received).toHaveLength(requests);
    expect(await runGarden(replayPlanner(events))).toMatchObject({ end, stop, metrics });
  });

  test('from a server that hangs is a timeout', async () => {
    const server = await startMockServer(() => new Promise(() => {}));
    const { stop } = await runGarden(plannerAt(server, { requestTimeoutSeconds: 0.1, retries: 1 }));
    expect(stop).toMatchObject({ code: 'MODEL_TIMEOUT', message: expect.stringContaining('2 attempt(s)') });
  });

  test('from a server that has gone names the cause', async () => {
    const server = await startMockServer(() => GOOD);
    await server.stop();
    expect((await runGarden(plannerAt(server))).stop?.message).toContain('ECONNREFUSED');
  });

  test('from an endless rate limit ends', async () => {
    const server = await startMockServer(() => failure(429, 'Slow down'));
    expect((await runGarden(plannerAt(server, { maxRateLimitSeconds: 0.1 }))).stop?.code).toBe('MODEL_RATE_LIMITED');
  });

  test('that passes leaves the output mode as it was', async () => {
    const server = await startMockServer(inTurn(failure(500, 'Oops'), failure(502, 'Gateway'), GOOD));
    expect((await runGarden(plannerAt(server))).calls).toMatchObject([{ outputMode: 'schema', retries: 2 }]);
  });
});

test('tokens and cost are null when the server omits usage', async () => {
  const server = await startMockServer(() => completion(DIG_BOTH, { usage: null }));
  const { end, metrics } = await runGarden(plannerAt(server, { inputPrice: 1, outputPrice: 2 }));
  expect(end).toBe('completed');
  expect(metrics).toMatchObject({ inputTokens: null, outputTokens: null, cachedTokens: null, cost: null });
});

test.each([
  [{ maxTokens: 1000 }, null, 'no token counts'],
  [{ maxCost: 1 }, USAGE, 'needs inputPrice and outputPrice'],
])('the limit %o, which cannot be kept, stops the episode', async (settings, usage, reason) => {
  const server = await startMockServer(() => completion(DIG_BOTH, { usage }));
  const { end, stop } = await runGarden(plannerAt(server), { settings });
  expect([end, stop?.message]).toEqual(['error', expect.stringContaining(reason)]);
});

test.each([{ maxCalls: 2 }, { maxTokens: 240 }, { maxCost: 2 }])('the limit %o counts repairs', async (settings) => {
  const server = await startMockServer(inTurn(completion('null'), completion(planOf('dig(north)'))));
  const { end, metrics } = await runGarden(plannerAt(server, { inputPrice: 1e4, outputPrice: 0 }), { settings });
  expect([end, metrics.plannerCalls]).toEqual(['budget', 2]);
});

test('cancelling an episode ends its call and frees its slot', async () => {
  const cancel = new AbortController();
  const server = await startMockServer(async (_, index) => {
    if (index > 0) return GOOD;
    cancel.abort(new Error('cancelled'));
    return sleep(600_000, GOOD, { ref: false });
  });
  await expect(runGarden(plannerAt(server, { concurrency: 1 }), { signal: cancel.signal })).rejects.toThrow(
    'cancelled',
  );
  expect((await runGarden(plannerAt(server, { concurrency: 1 }))).end).toBe('completed');
});

test('a key that a server echoes is blanked, however JSON escapes it', () => {
  const model = { key: 'sk-a/b+c.123' };
  for (const echo of ['sk-a/b+c.123', 'sk-a\\/b\\u002Bc.123', '\\u0073k-a/b+c.12\\u0033']) {
    expect(JSON.parse(withoutKey(`"use ${echo} now"`, model))).toBe('use [key] now');
  }
  expect(withoutKey('sk-a/b+cx123', model)).toBe('sk-a/b+cx123');
});
