import { statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { TaskGraph } from '@teamgraph/task-graph';
import { taskGraphTools } from 'teamgraph/langchain';
import { expect, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { overHttp, overStdio, startHttpServer } from './clients.ts';

const GRAPH = ['--graph', 'graph.json'];
const PROTOCOLS = [
  ['2025', undefined],
  ['2026', { versionNegotiation: { mode: 'auto' } }],
];

test.each(PROTOCOLS)('agents with a server each share one file, under the protocol of %s', async (_, options) => {
  const place = scratch();
  const [ann, bo] = await Promise.all(
    ['ann', 'bo'].map((name) => overStdio(place, [...GRAPH, '--agent', name], options)),
  );
  const names = (await ann.client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(
    expect.arrayContaining(taskGraphTools(new TaskGraph(), { author: '' }).map(({ name }) => name)),
  );
  const updated = new Promise((resolve) =>
    bo.client.setNotificationHandler('notifications/resources/updated', resolve),
  );
  const uri = 'teamgraph://graph';
  await (options ? bo.client.listen({ resourceSubscriptions: [uri] }) : bo.client.subscribeResource({ uri }));

  await ann.call('open_task', { goal: 'Draft the introduction' });
  expect(await updated).toMatchObject({ params: { uri } });
  expect(await ann.call('lease_task', { task: 'k1', steps: 600 })).toMatchObject({ ok: true });
  expect(await bo.call('lease_task', { task: 'k1', steps: 600 })).toMatchObject({ code: 'LEASE_HELD' });
  const { changes, cursor } = await bo.call('wait_for_change');
  expect(changes).toEqual(['open', 'lease'].map((op) => ({ op, author: 'ann', tasks: ['k1'] })));

  await ann.call('lease_task', { task: 'k1', steps: 1 });
  const lapsed = await ann.call('wait_for_change', { after: cursor, waitSeconds: 50 });
  expect(lapsed.changes).toEqual([{ op: 'expire', author: 'ann', tasks: ['k1'] }]);
  expect(await bo.call('lease_task', { task: 'k1', steps: 600 })).toMatchObject({ ok: true });
  await bo.call('notify_agents', { agents: ['ann'] });
  expect((await ann.call('wait_for_change', { after: lapsed.cursor, onlyNotifications: true })).changes).toEqual([
    { op: 'notify', author: 'bo', to: ['ann'] },
  ]);
});

test('HTTP needs the token, which is never printed, and an agent’s name', async () => {
  const place = scratch();
  const { url, stderr } = await startHttpServer(place, GRAPH);
  const token = place.read('teamgraph.token').trim();
  const statusOf = async (address, headers) => (await fetch(address, { method: 'POST', headers, body: '{}' })).status;
  const authorization = `Bearer ${token}`;
  expect(await statusOf(`${url}/ann`, {})).toBe(401);
  expect(await statusOf(`${url}/ann`, { authorization: 'Bearer wrong' })).toBe(401);
  expect(await statusOf(`${url}/ann`, { authorization, origin: 'https://example.invalid' })).toBe(403);
  expect(await statusOf(url, { authorization })).toBe(404);
  expect(url).toContain('127.0.0.1');
  expect(stderr()).not.toContain(token);
  expect(statSync(place.path('teamgraph.token')).mode & 0o777).toBe(0o600);
});

test('eight clients race for 1,000 tasks while the server is killed and restarted', { timeout: 600_000 }, async () => {
  const saved = new TaskGraph();
  for (let index = 0; index < 1000; index++) saved.open({ goal: `task ${index}` });
  const place = scratch({ 'graph.json': JSON.stringify(saved) });
  let server = await startHttpServer(place, GRAPH);
  const granted = new Map<string, Set<string>>();
  const acknowledged: { author: string; op: string; task: string }[] = [];
  let refusals = 0;

  async function race(author: string) {
    const { call } = await overHttp(place, `${server.url}/${author}`);
    const persist = (...request) => call(...request).catch(() => setTimeout(50).then(() => persist(...request)));
    for (let { tasks } = await persist('view_tasks'); tasks.length > 0; { tasks } = await persist('view_tasks')) {
      const free = tasks.filter(({ lease }) => (lease?.holder ?? author) === author);
      for (const { id: task } of free.filter(
        (_, index) => index % 4 === Number(author.at(-1)) % 4 || free.length < 8,
      )) {
        if (!(await persist('lease_task', { task, steps: 3600 })).ok) {
          refusals++;
          continue;
        }
        granted.set(task, (granted.get(task) ?? new Set()).add(author));
        acknowledged.push({ author, op: 'lease', task });
        if ((await persist('close_task', { task })).ok) acknowledged.push({ author, op: 'close', task });
      }
    }
  }
  const racing = Promise.all(Array.from({ length: 8 }, (_, index) => race(`racer_${index}`)));
  for (const tasks of [200, 500, 800]) {
    await expect.poll(() => granted.size, { timeout: 300_000, interval: 10 }).toBeGreaterThan(tasks);
    server.child.kill('SIGKILL');
    await server.ended;
    server = await startHttpServer(place, GRAPH, server.port);
  }
  await racing;
  server.child.kill('SIGINT');
  await server.ended;

  const graph = TaskGraph.fromJSON(JSON.parse(place.read('graph.json')));
  const applied = new Set(
    graph.log.filter(({ result }) => result?.ok).map(({ stamp, call }) => `${stamp.author} ${call.op} ${call.task}`),
  );
  expect(graph.view().closedTasks).toBe(1000);
  expect(refusals).toBeGreaterThan(0);
  expect([...granted.values()].map(({ size }) => size)).toEqual(Array(1000).fill(1));
  expect(acknowledged.filter(({ author, op, task }) => !applied.has(`${author} ${op} ${task}`))).toEqual([]);
});
