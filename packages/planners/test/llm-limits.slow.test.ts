import { expect, test } from 'vitest';
import { Prompter, rulePlanner } from '../src/index.ts';
import { type Case, play } from './support/episodes.ts';

const task = 'generated:nodes=1500,p=300,c=1/2';

test.each<Omit<Case, 'task'>>([
  { pattern: 'shape', robots: 900 },
  { pattern: 'centralized', robots: 900 },
  { pattern: 'individual', robots: 150, teams: 'single' },
  { pattern: 'individual', robots: 150, teams: 'single', planLevel: 'jobs' },
  { pattern: 'orchestrator', robots: 150 },
])('a schema stays within OpenAI’s limits: %j', async (episode) => {
  let text = '';
  await play({ task, ...episode, maxCalls: 1 }, rulePlanner(), (request) => {
    text ||= JSON.stringify(new Prompter().prompt(request).schema);
  });
  let values = 0;
  JSON.parse(text, (key, value) => {
    if (key === 'enum') values += value.length;
    return value;
  });
  expect(values).toBeLessThanOrEqual(1000);
  expect(text.length).toBeLessThanOrEqual(60_000);
});
