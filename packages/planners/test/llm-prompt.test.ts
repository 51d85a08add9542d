import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, definePlanner } from '@teamgraph/core';
import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { type LlmPlannerOptions, loadTokenCounter, Prompter, withTokenCounts } from '../src/index.ts';
import { DIG_BOTH, type GardenOptions, GOOD, plannerAt, runGarden, temporaryFolder } from './support/garden.ts';
import { completion, startMockServer } from './support/mock-server.ts';

async function firstBody(options: LlmPlannerOptions, episode?: GardenOptions) {
  const server = await startMockServer(() => GOOD);
  await runGarden(plannerAt(server, options), episode);
  return server.received[0].body;
}

function variantFile(text: string): string {
  const file = join(temporaryFolder(), 'variant.yaml');
  writeFileSync(file, text);
  return file;
}

test('a file and functions replace, extend and drop sections', async () => {
  const prompt = variantFile('Rules: "{default} Costs $& more."\nadvice: Be bold.\nRobot types:\nextra.soil: Wet.\n');
  const { messages } = await firstBody({ prompt, sections: { now: (text, { agent }) => `${agent}! ${text}` } });
  const [fixed, changing] = messages.map(({ content }) => content);
  expect(fixed).toContain('North comes first. Costs $& more.');
  expect(fixed).toMatch(/# Advice\nBe bold\.$/);
  expect(fixed).not.toContain('# Robot types');
  expect(changing).toContain('# Soil\nWet.');
  expect(changing).toContain('agent_0! You are agent_0');
});

test('a misspelt section is refused with its place', () => {
  const prompt = variantFile('advice: Go.\nmision: Dig.\n');
  expect(() => new Prompter({ prompt })).toThrow(
    /variant\.yaml:2:\d+: unknown section "mision"; did you mean "mission"/,
  );
});

test('a variant’s content, not its path, is part of the settings', () => {
  const [a, same, other] = ['advice: A', 'advice: A', 'advice: B'].map(
    (text) => new Prompter({ prompt: variantFile(text) }).settings,
  );
  expect(same).toEqual(a);
  expect(other).not.toEqual(a);
});

test('with a focus, only its jobs are shown and legal', async () => {
  const turn = async (agent: Agent) => (await agent.decide({ focus: ['north'] })).plans;
  const body = await firstBody({}, { turn });
  expect(body.messages[1]?.content).toContain('north is dug');
  expect(body.messages[1]?.content).not.toContain('south');
  expect(JSON.stringify(body.response_format)).toContain('"enum":["north"]');
});

test('without listIds the schema names no id that changes', async () => {
  expect(JSON.stringify((await firstBody({ listIds: false })).response_format)).not.toContain('north');
});

test('with thinkFirst a decision opens with a thought, which changes nothing', async () => {
  const server = await startMockServer(() => completion({ thought: 'North first.', ...DIG_BOTH }));
  expect((await runGarden(plannerAt(server, { thinkFirst: true }))).end).toBe('completed');
  expect(server.received[0]?.body.response_format?.json_schema?.schema.required).toEqual(['thought', 'plans']);
});

test('counted tokens are those of what a model is sent and would reply', async () => {
  const actions = ['north', 'south'].map((bed) => ({ do: 'dig', bed }));
  const plans = [{ robot: 'digger_0', jobs: ['north', 'south'], actions }];
  const { metrics } = await runGarden(
    withTokenCounts(definePlanner({ name: 'fixed', plan: () => ({ decision: { plans } }) })),
  );
  const { messages, response_format } = await firstBody({});
  const texts = [...messages.map(({ content }) => content), JSON.stringify(response_format?.json_schema?.schema)];
  const chatFormatTokens = 11;
  expect(metrics.inputTokens).toBe(texts.reduce((sum, text) => sum + countTokens(text), chatFormatTokens));
  expect(metrics.outputTokens).toBe(countTokens(JSON.stringify(DIG_BOTH)));
});

test('a text that is counted in parts has the tokens of the whole', async () => {
  const count = await loadTokenCounter();
  const unit = fc.constantFrom(...'ab Z09\n\r\t",;:./_(\'é', "'s", 'the', '1234');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 40, size: 'max' }), (text) => count(text) === countTokens(text)),
    { seed: 1, numRuns: 3000 },
  );
});

test('a special token in a text is counted as text', async () => {
  expect((await loadTokenCounter())('<|endoftext|>')).toBeGreaterThan(1);
});
