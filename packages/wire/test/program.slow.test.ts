import { runEpisode, startProgram } from 'teamgraph';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { wireSchema } from '../src/index.ts';
import { write } from './helpers.ts';

/** A planner in another language, written from the protocol alone. */
const program = (onPlan: string) =>
  startProgram('planner', {
    command: process.execPath,
    args: [
      write(
        `import { createInterface } from 'node:readline';
        const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
        for await (const line of createInterface({ input: process.stdin })) {
          const { id, method, params, result } = JSON.parse(line);
          if (method === 'initialize') send({ id, result: { wire: 1, name: 'node', timeoutSeconds: 3 } });
          else if (method === 'planner.plan') { ${onPlan} }
          else send({ id: Number(id.slice(1)), result });
        }`,
        `program${onPlan.length}.mjs`,
      ),
    ],
  });

test('a program in any language can be a planner', async () => {
  const planner = program(`send({ id: 'r' + id, method: 'request.rules', params: { request: params.request } })`);
  const options = { task: 'merom/hh', robots: 9 };
  expect((await runEpisode({ ...options, planner })).metrics).toEqual((await runEpisode(options)).metrics);
});

test('what a planner is sent fits the published schema', async () => {
  const planner = program(`send({ id, result: { answer: params, invalid: ['echo'] } })`);
  const { program: methods } = wireSchema() as { program: Record<string, { params: object }> };
  const schema = z.fromJSONSchema(methods['planner.plan']?.params as never);
  const sent: unknown[] = [];
  for (const pattern of ['shape', 'shared-channel', 'orchestrator']) {
    await runEpisode({
      planner,
      pattern,
      robots: 9,
      maxSteps: 1,
      onEvent: (it) => it.type === 'decision' && sent.push(it.outcome.answer),
    });
  }
  expect(sent.length).toBeGreaterThan(3);
  for (const params of sent) expect(schema.safeParse(params).error).toBeUndefined();
});

test.each([
  [`console.log('debugging')`, /not JSON-RPC 2.0: "debugging". Logs belong on standard error/],
  [`console.error('out of luck'); process.exit(4)`, /ended with status 4. Its last words: out of luck/],
  [`process.on('SIGTERM', () => {}); for (;;);`, /did not answer "planner.plan" within 3 s/],
  [`send({ id: 999, result: {} })`, /a reply that nobody asked for/],
  [`send({ id, result: { decision: { plans: 3 } } })`, /wrong shape: decision.plans/],
])('a program that does %s ends its episode as an error', async (onPlan, cause) => {
  const { end, stop } = await runEpisode({ planner: program(onPlan) });
  expect([end, stop?.message]).toEqual(['error', expect.stringMatching(cause)]);
});
