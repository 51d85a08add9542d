import { ChatOpenAI } from '@langchain/openai';
import { expect, test } from 'vitest';
import { type ChatBody, completion, startMockServer } from '../packages/planners/test/support/mock-server.ts';
import { writeTogether } from './langgraph-agent.ts';

type ToolCall = [name: string, input: object];

/** Plays the model's part from the conversation alone, as a model must. */
function nextCalls({ messages }: ChatBody): ToolCall[] {
  if (messages[0]?.content.includes('You are planner')) {
    return messages.length > 1 ? [] : ['hives', 'swarms', 'honey'].map((goal) => ['open_task', { goal }]);
  }
  const results = messages.filter(({ role }) => role === 'tool').map(({ content }) => JSON.parse(content));
  const freeTask = (view) => view?.tasks?.find((task) => !task.lease);
  const [before, last] = [results.at(-2), results.at(-1)];
  if (last?.tasks) return freeTask(last) ? [['lease_task', { task: freeTask(last).id, steps: 5 }]] : [];
  const leased = last?.ok && freeTask(before);
  if (!leased) return [['view_tasks', {}]];
  return [
    ['attach_evidence', { version: leased.version.id, source: 'draft', payload: `On ${leased.version.spec.goal}` }],
    ['close_task', { task: leased.id }],
  ];
}

test('two LangGraph agents share out the tasks, and none is done twice', async () => {
  // Both writers are answered together at first, so they see the same graph and race for its first task.
  const waiting: (() => void)[] = [];
  const server = await startMockServer(async (body, index) => {
    if (body.messages[0]?.content.includes('writer') && body.messages.length === 3) {
      await new Promise<void>((resolve) => waiting.push(resolve) === 2 && waiting.map((go) => go()));
    }
    const calls = nextCalls(body).map(([name, input], place) => ({
      id: `call_${index}_${place}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    return completion(calls.length > 0 ? '' : 'Done.', { message: { tool_calls: calls } });
  });
  const model = new ChatOpenAI({ model: 'mock', apiKey: 'none', configuration: { baseURL: server.baseUrl } });

  const graph = await writeTogether(model, 'bees');

  const calls = graph.log.filter((entry) => entry.kind === 'call');
  const written = calls.flatMap(({ call }) => (call.op === 'attach' ? call.payload : []));
  expect(written.sort()).toEqual(['On hives', 'On honey', 'On swarms']);
  expect(calls.some(({ result }) => !result.ok && result.code === 'LEASE_HELD')).toBe(true);
  expect(graph.view()).toMatchObject({ tasks: [], closedTasks: 3 });
});
