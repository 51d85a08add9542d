import { definePlanner, type Request } from '@teamgraph/core';
import { expect, test } from 'vitest';
import { Prompter, rulePlanner } from '../src/index.ts';
import { type Case, play } from './support/episodes.ts';
import { plannerAt } from './support/garden.ts';
import { completion, startMockServer } from './support/mock-server.ts';

const DESCRIBED = { task: 'merom/hl', pattern: 'shape', robots: 6, knowledge: 'described' } satisfies Case;

/** Takes the first sentence whose object nobody has claimed, and opens a task for it. It has only the prompt's text. */
function reader(text: string) {
  const [, number] = /You are agent_(\d)/.exec(text) ?? [];
  const sentence = [...text.matchAll(/See to it that (\w+) .*/g)].find(
    ([, object], index) => !text.includes(`claims ${object}`) && (number === '0' || index > 0),
  );
  if (!sentence) return { plans: {} };
  const [words, object] = sentence;
  const stops = [...words.matchAll(/is on (\w+)/g)].map(([, stop]) => stop);
  const actions = stops.flatMap((stop) => [`grasp(${object})`, `navigate_to(${stop})`, `place_on_top(${stop})`]);
  return {
    graph: [{ call: 'open()', text: `Move ${object}`, intents: [`claim(${object})`, 'claim(this)'] }],
    plans: { [`drone_${number}`]: { objects: [object], actions: [`navigate_to(${object})`, ...actions] } },
  };
}

test('a reader finishes the mission from its words, and sees who holds which task and object', async () => {
  const server = await startMockServer(({ messages }) => completion(reader(messages[1]?.content ?? '')));
  const { end, metrics } = await play({ ...DESCRIBED, planLength: 7, latency: 1 }, plannerAt(server));
  expect([end, metrics.invalidDecisions]).toEqual(['completed', 0]);
  expect(server.received.at(-1)?.body.messages[1]?.content).toMatch(/"Move cargo_2"; agent_1 claims this/);
  expect(JSON.stringify(server.received)).toMatch(/agent_\d claims cargo_\d with drone_\d/);
});

test.each<Partial<Case>>([
  { pattern: 'centralized', task: 'merom/hh', waits: 'until' },
  { pattern: 'shared-channel', profile: 'field', latency: 1 },
  { pattern: 'chain', task: 'downtown', robots: undefined, maxSteps: 60 },
])('no prompt or schema holds a job’s id: %j', async (changes) => {
  const ids = new Set<string>();
  const prompts: string[] = [];
  const keep = (request: Request) => {
    for (const { id } of request.observation.jobs) ids.add(id);
    prompts.push(JSON.stringify(new Prompter().prompt(request)));
  };
  // The rules play, without the words in which they would name jobs.
  const mute = definePlanner({
    name: 'mute',
    async plan(request, context) {
      const { decision: { message, post, ...rest } = {} } = await rulePlanner().plan(request, context);
      return {
        decision: { ...rest, message: message && { ...message, text: '' }, post: post && { ...post, text: '' } },
      };
    },
  });
  await play({ ...DESCRIBED, maxCalls: 20, ...changes }, mute, keep);
  expect(ids.size).toBeGreaterThan(0);
  expect(prompts.join().match(new RegExp(`\\b(${[...ids].join('|')})\\b`))?.[0]).toBeUndefined();
});

test('rules, plans that name jobs and patterns that read the list of jobs are refused', async () => {
  const idle = definePlanner({ name: 'idle', plan: () => ({ decision: {} }) });
  await expect(play(DESCRIBED, rulePlanner())).rejects.toThrow('cannot read');
  await expect(play({ ...DESCRIBED, planLevel: 'jobs' }, idle)).rejects.toThrow('needs the list of jobs');
  for (const pattern of ['lease', 'orchestrator', 'convention', 'scheduler', 'cbba']) {
    expect((await play({ ...DESCRIBED, pattern }, idle)).stop?.code, pattern).toBe('NO_JOB_LIST');
  }
});
