import type { Agent, Question } from '@teamgraph/core';
import { formatTerm, parseTerm, type Signature, termPatterns, wordPattern } from '@teamgraph/core';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { decodeAnswer, questionForm } from '../src/wire/question.ts';
import { DIG_BOTH, plannerAt, runGarden } from './support/garden.ts';
import { completion, inTurn, startMockServer } from './support/mock-server.ts';

const questionOf = (schema: z.ZodType, check?: Question['check']): Question => ({
  instruction: 'Bid.',
  schema,
  rule: () => ({}),
  check,
});

test('a schema’s pattern and the parser accept the same terms, whatever the ids hold', () => {
  const id = fc.stringMatching(/^[a-z][a-z0-9.,|()+ -]{0,4}[0-9]$/).filter((text) => !text.includes(', '));
  fc.assert(
    fc.property(
      fc.uniqueArray(id, { minLength: 3, maxLength: 6 }),
      fc.integer({ min: -5, max: 700 }),
      fc.nat(),
      (ids, steps, pick) => {
        const [, ...choices] = ids;
        const signature: Signature = {
          name: 'go',
          parameters: [
            { name: 'via', kind: 'ids', choices },
            { name: 'to', kind: 'id', choices },
            { name: 'steps', kind: 'integer', min: 1, max: 600 },
          ],
        };
        const values = { via: choices, to: ids[pick % ids.length] as string, steps };
        const text = formatTerm('go', Object.values(values));
        const isLegal = choices.includes(values.to) && steps >= 1 && steps <= 600;
        expect(new RegExp(`^(${termPatterns([signature], true).join('|')})$`).test(text)).toBe(isLegal);
        expect(parseTerm(text, [signature], 'action')).toEqual(isLegal ? { name: 'go', values } : expect.any(String));
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('a folded pattern matches exactly its words', () => {
  const word = fc.stringMatching(/^[ab.]?[0-5]{0,2}[_c]?[0-3]?$/).filter(Boolean);
  fc.assert(
    fc.property(
      fc.array(word, { minLength: 1, maxLength: 80, size: 'max' }),
      fc.array(word, { minLength: 30 }),
      (words, others) => {
        const pattern = new RegExp(`^${wordPattern(words)}$`);
        for (const text of [...words, ...others, '']) expect(pattern.test(text), text).toBe(words.includes(text));
      },
    ),
    { seed: 1, numRuns: 100 },
  );
  expect(wordPattern(Array.from({ length: 100 }, (_, n) => `r${Math.floor(n / 10)}_c${n % 10}`))).toBe('r[0-9]_c[0-9]');
});

describe('graph calls', () => {
  const turn = async (agent: Agent) => (await agent.decide({ graph: agent.graph() })).plans;
  const call = (call: string, text = '', jobs: string[] = [], intents: string[] = []) => ({
    call,
    text,
    jobs,
    intents,
  });
  const first = [call('open()', 'dig', ['north', 'south']), call('update(new1)', 'looked at')];
  const second = [
    call('split(new1)', 'dig north', ['north'], ['claim(north)']),
    call('split(new1)', 'dig south', ['south']),
    call('depend(new3, new2)'),
    call('attach(new2)', 'soft soil'),
    call('edit(new3)', 'dig south well', ['south']),
    call('join(new2, new3)', 'dig all', ['north', 'south']),
    call('close(new4)'),
  ];

  test.each([
    ['in one reply', [{ graph: [...first, ...second], ...DIG_BOTH }]],
    [
      'over two rounds',
      [
        { graph: first, more: true },
        { graph: second, ...DIG_BOTH },
      ],
    ],
  ])('can use the ids that earlier ones made, %s', async (_, replies) => {
    const server = await startMockServer(inTurn(...replies.map((reply) => completion(reply))));
    const { end, events, metrics } = await runGarden(plannerAt(server), { turn });
    const calls = events.flatMap((event) =>
      event.type === 'graph' && event.entry.kind === 'call' ? event.entry.call : [],
    );
    expect(calls).toMatchObject([
      { op: 'open' },
      { op: 'update', version: 'q1' },
      {
        op: 'split',
        version: 'q2',
        parts: [{ state: { data: { intents: [{ kind: 'claim', job: 'north', robots: ['digger_0'] }] } } }, {}],
      },
      { op: 'depend', task: 'k3', on: 'k2' },
      { op: 'attach', version: 'q3' },
      { op: 'edit', version: 'q4' },
      { op: 'join', versions: ['q3', 'q5'] },
      { op: 'close', task: 'k4' },
    ]);
    expect([end, metrics.refusedGraphCalls, metrics.plannerCalls]).toEqual(['completed', 0, replies.length]);
  });

  test('show their results for a bounded number of rounds', async () => {
    const reply = completion({ graph: [call('open()', 'dig'), call('close(new5)')], more: true, ...DIG_BOTH });
    const server = await startMockServer(() => reply);
    const { end, metrics } = await runGarden(plannerAt(server, { graphRounds: 2 }), { turn });
    expect([end, metrics.plannerCalls, metrics.graphCalls]).toEqual(['completed', 3, 6]);
    expect(server.received[1]?.body.messages.at(-1)?.content).toMatch(/open\(\) made new1\nclose\(new5\) was refused/);
    const offersMore = server.received.map(({ body }) => JSON.stringify(body.response_format).includes('"more"'));
    expect(offersMore).toEqual([true, true, false]);
  });
});

describe('a pattern’s own question', () => {
  const bid = z.object({
    price: z.int().describe('in steps'),
    note: z.string().optional(),
    rival: z.string().nullable(),
    tries: z.number().default(1),
    how: z.discriminatedUnion('by', [
      z.object({ by: z.literal('air') }),
      z.object({ by: z.literal('road'), via: z.string().optional() }),
    ]),
  });

  test('is made to fit strict mode, and its answer to fit the pattern’s schema again', () => {
    const { schema, strict, outline } = questionForm(bid);
    const answer = { price: 3, note: null, rival: null, tries: null, how: { by: 'road', via: null } };
    expect(strict).toBe(true);
    expect(schema).toMatchObject({ required: Object.keys(bid.shape), additionalProperties: false });
    expect(JSON.stringify(schema)).not.toMatch(/oneOf|default|\$schema|9007199254740991/);
    expect(z.fromJSONSchema(schema).safeParse(answer).success).toBe(true);
    expect(outline).toContain('"price": integer (in steps), "note"?: string');
    expect(decodeAnswer(answer, questionOf(bid))).toEqual({
      answer: { price: 3, rival: null, how: { by: 'road' } },
    });
  });

  test('with no strict form is sent as it is', () => {
    for (const inner of [z.record(z.string(), z.number()), z.tuple([z.string()]), z.unknown()]) {
      expect(questionForm(z.object({ inner })).strict).toBe(false);
    }
  });

  test('has its defaults and transforms applied once', async () => {
    const server = await startMockServer(inTurn(completion({ price: 3, tries: null })));
    const schema = z.object({ price: z.int().transform((price) => price * 2), tries: z.int().default(1) });
    const answers: unknown[] = [];
    const turn = async (agent: Agent) => void answers.push(await agent.ask(questionOf(schema)));
    await runGarden(plannerAt(server), { turn });
    expect(answers[0]).toEqual({ price: 6, tries: 1 });
  });

  test('gets the last answer that fitted its schema when the repairs run out', async () => {
    const server = await startMockServer(inTurn(completion({ price: 1 }), completion({ price: 2 }), completion('[]')));
    const answers: unknown[] = [];
    const turn = async (agent: Agent) => {
      answers.push(await agent.ask(questionOf(z.object({ price: z.int() }), () => ['too cheap'])));
      return [];
    };
    const { calls } = await runGarden(plannerAt(server), { turn });
    expect(answers).toEqual([{ price: 2 }]);
    expect(calls.map(({ refusedBy }) => refusedBy)).toEqual(['check', 'check', 'schema']);
  });
});
