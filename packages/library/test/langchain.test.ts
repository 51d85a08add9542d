import { TaskGraph } from '@teamgraph/task-graph';
import { expect, test } from 'vitest';
import { type TaskGraphToolOptions, taskGraphTools } from '../src/langchain.ts';

function caller(graph: TaskGraph, options: TaskGraphToolOptions) {
  const tools = taskGraphTools(graph, options);
  return async (name: string, input: object) => JSON.parse(await tools.find((it) => it.name === name)?.invoke(input));
}

test('every call reaches the graph under the agent’s name and time', async () => {
  const graph = new TaskGraph();
  const call = caller(graph, { author: 'ada', now: () => ({ step: 7, seconds: 3 }) });
  const steps: [string, object][] = [
    ['open_task', { goal: 'dig', rule: null, key: 'dig', after: null }],
    ['open_task', { goal: 'plant' }],
    ['add_dependency', { task: 'k2', on: 'k1' }],
    ['edit_task', { version: 'q1', goal: 'dig deep', rule: 'a metre' }],
    ['update_task', { version: 'q3', note: 'half' }],
    ['attach_evidence', { version: 'q4', source: 'spade', payload: 'clay' }],
    ['lease_task', { task: 'k1', steps: 5 }],
    ['release_task', { task: 'k1' }],
    ['split_task', { version: 'q4', parts: [{ goal: 'left', task: 'k1' }, { goal: 'right' }] }],
    ['join_tasks', { versions: ['q5', 'q6'], goal: 'both', task: 'k1' }],
    ['close_task', { task: 'k1' }],
  ];
  for (const [name, input] of steps) expect(await call(name, input), name).toMatchObject({ ok: true });
  expect((await call('view_tasks', {})).tasks).toMatchObject([{ id: 'k2', ready: true }]);
  for (const entry of graph.log) expect(entry).toMatchObject({ stamp: { author: 'ada', step: 7, seconds: 3 } });
});

test('a refusal is a result, and the host’s data survives a model’s writes', async () => {
  const graph = new TaskGraph();
  graph.open({ goal: 'dig', data: { bed: 2 } }, { state: { note: '', data: { depth: 0 } } });
  const call = caller(graph, { author: 'ada' });
  await call('edit_task', { version: 'q1', goal: 'dig deep' });
  const stale = await call('update_task', { version: 'q1', note: 'begun' });
  expect(stale).toMatchObject({ ok: false, code: 'STALE_VERSION', current: { id: 'q2' } });
  await call('update_task', { version: 'q2', note: 'begun' });
  expect(graph.task('k1')?.version).toMatchObject({ spec: { data: { bed: 2 } }, state: { data: { depth: 0 } } });
});

test('only the chosen calls are offered', () => {
  const tools = taskGraphTools(new TaskGraph(), { author: 'ada', calls: ['close'] });
  expect(tools.map(({ name }) => name)).toEqual(['view_tasks', 'close_task']);
});
