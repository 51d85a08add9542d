import { describe, expect, test } from 'vitest';
import { TaskGraph } from '../src/index.ts';

const by = (author, step = 0) => ({ author, step, seconds: step / 20 });
const part = (goal, task?) => ({ spec: { goal }, task });
const ids = (graph) => graph.view().tasks.map(({ id }) => id);

/** Tasks k1 to kn, at versions q1 to qn. */
function graphOf(size, options?) {
  const graph = new TaskGraph(options);
  for (let n = 1; n <= size; n++) graph.open({ goal: `goal ${n}` });
  return graph;
}

describe('versions', () => {
  test('edit and update each change one half, and leave the old version as it was', () => {
    const graph = graphOf(1);
    graph.update('q1', { note: 'started', data: { robots: ['arm'] } }, by('ann', 20));
    expect(graph.edit('q2', { goal: 'better' }, by('bo', 40)).made).toEqual([{ task: 'k1', version: 'q3' }]);
    const { spec, state, ...rest } = graph.task('k1').version;
    expect(rest).toEqual({ id: 'q3', task: 'k1', op: 'edit', parents: ['q2'], author: 'bo', step: 40, seconds: 2 });
    expect([spec.goal, state.note]).toEqual(['better', 'started']);
    expect(graph.version('q1')).toMatchObject({ spec: { goal: 'goal 1' }, state: { note: '' } });
    expect(() => state.data.robots.push('drone')).toThrow(TypeError);
  });

  test('of two writes to one version, the second is refused with the current version', () => {
    const graph = graphOf(1);
    graph.update('q1', { note: 'mine' }, by('ann'));
    const result = graph.update('q1', { note: 'no, mine' }, by('bo'));
    expect(result).toMatchObject({ code: 'STALE_VERSION', current: { id: 'q2', author: 'ann' } });
  });

  test('or forks, with the prerequisites but not the dependents, key or lease', () => {
    const graph = graphOf(2, { staleWrites: 'fork' });
    graph.open({ goal: 'middle' }, { key: 'm', after: ['k1'] });
    graph.depend('k2', 'k3');
    graph.lease('k3', { steps: 5 });
    graph.update('q3', { note: 'mine' });
    expect(graph.update('q3', { note: 'no, mine' })).toMatchObject({ forked: true, made: [{ task: 'k4' }] });
    expect(graph.task('k4')).toMatchObject({ forkedFrom: 'k3', after: ['k1'], version: { spec: { goal: 'middle' } } });
    expect(graph.task('k4').lease).toBeUndefined();
    expect(graph.task('k2').after).toEqual(['k3']);
    expect(graph.byKey('m').version.state.note).toBe('mine');
  });

  test('a stale split or join consumes no task that has moved on', () => {
    const graph = graphOf(2, { staleWrites: 'fork' });
    graph.update('q1', { note: 'moved on' });
    expect(graph.split('q1', [part('a', 'k1'), part('b')]).forked).toBe(true);
    expect(graph.join(['q1', 'q2'], part('c', 'k1')).made[0].task).toBe('k5');
    expect(ids(graph)).toEqual(['k1', 'k3', 'k4', 'k5']);
    expect(graph.task('k1').version.id).toBe('q3');
  });

  test('a key makes open idempotent until the task closes', () => {
    const graph = new TaskGraph();
    const first = graph.open({ goal: 'a' }, { key: 'box' });
    expect(graph.open({ goal: 'b' }, { key: 'box' })).toEqual({ ...first, existed: true });
    graph.close('k1');
    expect(graph.open({ goal: 'c' }, { key: 'box' }).code).toBe('TASK_CLOSED');
    expect(graph.byKey('box')).toBeUndefined();
  });

  test('evidence names its exact version, and a repeat changes nothing', () => {
    const graph = graphOf(1);
    graph.update('q1', { note: 'later' });
    graph.attach('q1', 'camera', 'seen');
    const before = graph.view();
    expect(graph.attach('q1', 'camera', 'seen', by('bo')).ok).toBe(true);
    expect(graph.view()).toEqual(before);
    graph.attach('q2', 'camera', 'seen');
    expect(graph.task('k1').evidence.map(({ version }) => version)).toEqual(['q1', 'q2']);
  });
});

test.each([
  ['UNKNOWN_VERSION', /no version q9/, { op: 'update', version: 'q9', state: { note: '' } }],
  ['UNKNOWN_VERSION', /latest version is q1/, { op: 'attach', version: 'k1', source: '', payload: '' }],
  ['UNKNOWN_TASK', /its task is k1/, { op: 'close', task: 'q1' }],
  ['UNKNOWN_TASK', /k01/, { op: 'open', spec: { goal: '' }, after: ['k01'] }],
  ['TASK_CLOSED', /k3/, { op: 'edit', version: 'q3', spec: { goal: '' } }],
  ['TASK_CLOSED', /k3/, { op: 'attach', version: 'q3', source: '', payload: '' }],
  ['TASK_CLOSED', /k3/, { op: 'close', task: 'k3' }],
  ['TASK_REPLACED', /k5, k6/, { op: 'lease', task: 'k4', steps: 1 }],
  ['STALE_VERSION', /k5, k6/, { op: 'update', version: 'q4', state: { note: '' } }],
  ['REPEATED_IDENTITY', /k1/, { op: 'split', version: 'q1', parts: [part('a', 'k1'), part('b', 'k1')] }],
  ['FOREIGN_IDENTITY', /k2/, { op: 'split', version: 'q1', parts: [part('a'), part('b', 'k2')] }],
  ['REPEATED_IDENTITY', /k1/, { op: 'join', versions: ['q1', 'q1'], spec: { goal: '' } }],
  ['FOREIGN_IDENTITY', /k5/, { op: 'join', versions: ['q1', 'q2'], task: 'k5', spec: { goal: '' } }],
  ['CYCLE', /k1/, { op: 'depend', task: 'k1', on: 'k1' }],
  ['CYCLE', /k5/, { op: 'depend', task: 'k5', on: 'k4' }],
  ['INVALID_CALL', /two or more/, { op: 'split', version: 'q1', parts: [part('a')] }],
  ['INVALID_CALL', /steps/, { op: 'lease', task: 'k1', steps: 0 }],
  ['INVALID_CALL', /goal/, { op: 'open' }],
  ['INVALID_CALL', /"op"/, { op: 'delete' }],
  ['INVALID_CALL', /"op"/, null],
])('refuses with %s and says %s', (code, message, call) => {
  const graph = graphOf(4);
  graph.close('k3');
  graph.split('q4', [part('a'), part('b')]);
  expect(graph.apply(call)).toEqual({ ok: false, code, message: expect.stringMatching(message) });
});

describe('split, join and close', () => {
  test('closure spreads back through a join and a split', () => {
    const graph = graphOf(1);
    graph.split('q1', [part('a'), part('b'), part('c')]);
    graph.join(['q2', 'q3'], part('ab'));
    graph.close('k5');
    expect(['k1', 'k2', 'k3', 'k4'].map((id) => graph.status(id))).toEqual(['replaced', 'closed', 'closed', 'open']);
    graph.close('k4');
    expect(graph.view()).toMatchObject({ tasks: [], closedTasks: 5 });
  });

  test('a parent also waits for what is split off a part that keeps its identity', () => {
    const graph = graphOf(1);
    graph.split('q1', [part('a'), part('b')]);
    graph.split('q2', [part('a', 'k2'), part('rest of a')]);
    expect(graph.task('k2').splitFrom).toBe('k1');
    graph.close('k2');
    graph.close('k3');
    expect(graph.isClosed('k1')).toBe(false);
    graph.close('k4');
    expect(graph.isClosed('k1')).toBe(true);
  });

  test('parts inherit prerequisites, and dependents wait for every part', () => {
    const graph = graphOf(3);
    graph.depend('k2', 'k1');
    graph.depend('k3', 'k2');
    graph.split('q2', [part('a'), part('b')]);
    graph.open({ goal: 'late' }, { after: ['k2'] });
    expect(graph.view().tasks.map(({ after }) => after)).toEqual([[], ['k4', 'k5'], ['k1'], ['k1'], ['k4', 'k5']]);
    graph.close('k4');
    expect(graph.task('k3').ready).toBe(false);
    graph.close('k5');
    expect(graph.task('k3').ready).toBe(true);
  });

  test('a join drops edges between its inputs, and is refused if a task stands between them', () => {
    const graph = graphOf(4);
    for (const n of [2, 3, 4]) graph.depend(`k${n}`, `k${n - 1}`);
    expect(graph.join(['q1', 'q3'], part('ends')).code).toBe('CYCLE');
    graph.join(['q2', 'q3'], part('middle', 'k3'));
    expect(graph.task('k3')).toMatchObject({ after: ['k1'], joinedFrom: ['k2', 'k3'] });
    expect(graph.task('k4').after).toEqual(['k3']);
  });

  test('a lease stays with its identity, and ends when the identity is replaced', () => {
    const graph = graphOf(2);
    graph.lease('k1', { steps: 9, holder: 'ann' });
    graph.lease('k2', { steps: 5, holder: 'bo' });
    graph.split('q1', [part('a', 'k1'), part('b')]);
    graph.join(['q2', 'q4'], part('c'));
    expect(graph.view().tasks.map(({ lease }) => lease?.holder)).toEqual(['ann', undefined]);
    expect(graph.leasedBy('bo')).toEqual([]);
    expect(graph.nextLeaseExpiryStep).toBe(9);
  });

  test('a long chain of joins closes without overflowing the stack', () => {
    const graph = graphOf(1);
    let last = { task: 'k1', version: 'q1' };
    for (let n = 0; n < 15_000; n++) {
      [last] = graph.join([last.version, graph.open({ goal: '' }).made[0].version], part('')).made;
    }
    graph.close(last.task);
    expect(graph.isClosed('k1')).toBe(true);
  });

  test('the cycle check ends on a hundred diamonds', () => {
    const graph = graphOf(2);
    for (let n = 3; n < 200; n += 2) {
      for (const goal of 'ab') graph.open({ goal }, { after: [`k${n - 2}`, `k${n - 1}`] });
    }
    expect(graph.depend('k197', 'k198').ok).toBe(true);
    expect(graph.depend('k1', 'k200').code).toBe('CYCLE');
  });
});

describe('leases', () => {
  test('are taken by compare-and-set', () => {
    const graph = graphOf(1);
    expect(graph.lease('k1', { steps: 10 }, by('ann')).ok).toBe(true);
    expect(graph.lease('k1', { steps: 10 }, by('bo', 9)).code).toBe('LEASE_HELD');
    expect(graph.lease('k1', { steps: 10, from: 'cy' }, by('bo', 9)).code).toBe('LEASE_HELD');
    expect(graph.lease('k1', { steps: 10 }, by('ann', 9)).ok).toBe(true);
    expect(graph.lease('k1', { steps: 10, from: 'ann' }, by('bo', 12)).ok).toBe(true);
    expect(graph.lease('k1', { steps: 10 }, by('cy', 22)).ok).toBe(true);
    expect(graph.task('k1').lease).toEqual({ holder: 'cy', expiresAtStep: 32 });
  });

  test('are released only by their holder or by who granted them', () => {
    const graph = graphOf(2);
    for (const task of ['k1', 'k2']) graph.lease(task, { steps: 10, holder: 'ann' }, by('boss'));
    expect(graph.release('k1', by('bo')).code).toBe('LEASE_HELD');
    graph.release('k1', by('ann'));
    graph.release('k2', by('boss'));
    expect(graph.nextLeaseExpiryStep).toBeUndefined();
  });

  test('lapse unless the holder is executing, and replay without being told who was', () => {
    const graph = graphOf(2, { isExecuting: (holder) => holder === 'ann' });
    graph.lease('k1', { steps: 10 }, by('ann'));
    graph.lease('k2', { steps: 10 }, by('bo'));
    expect(graph.expireLeases(9)).toEqual([]);
    expect(graph.log).toHaveLength(4);
    expect(graph.lease('k1', { steps: 1 }, by('cy', 12)).code).toBe('LEASE_HELD');
    expect(graph.expireLeases(12)).toEqual([{ task: 'k2', holder: 'bo' }]);
    expect(graph.nextLeaseExpiryStep).toBe(22);
    expect(TaskGraph.fromLog(graph.log).view()).toEqual(graph.view());
  });
});

describe('batches and drafts', () => {
  const calls = [
    { op: 'update', version: 'q9', state: { note: '' } },
    { op: 'split', version: 'q1', parts: [part('a'), part('b')] },
    { op: 'update', version: '$3', state: { note: 'mine' } },
    { op: 'depend', task: '$4', on: '$2' },
    { op: 'close', task: '$1' },
    { op: 'close', task: '$5' },
  ];

  test('references count positions, refused calls too, and are logged resolved', () => {
    const graph = graphOf(1);
    const results = graph.applyBatch(calls);
    expect(graph.log[4].call).toEqual({ op: 'depend', task: 'k3', on: 'k2' });
    expect(results[4].message).toMatch(/refused \(UNKNOWN_VERSION/);
    expect(results[5]).toMatchObject({ code: 'BAD_REFERENCE', message: expect.stringMatching(/make 4 version/) });
  });

  test('a draft hands out those references and leaves the graph alone', () => {
    const graph = graphOf(1);
    const draft = TaskGraph.draft(graph.view());
    const results = calls.map((call) => draft.apply(call));
    expect(results[2].made).toEqual([{ task: '$3', version: '$4' }]);
    expect(draft.task('$3').after).toEqual(['$2']);
    expect(ids(graph)).toEqual(['k1']);
  });

  test('a draft does not take a prerequisite outside the view for a closed one', () => {
    const graph = graphOf(3);
    graph.depend('k1', 'k3');
    const draft = TaskGraph.draft(graph.view({ maxTasks: 2 }));
    expect(draft.task('k1').ready).toBe(false);
    expect(draft.close('k3').code).toBe('UNKNOWN_TASK');
    draft.split('q1', [part('a'), part('b')]);
    expect(draft.task('$1').after).toEqual(['k3']);
  });
});

describe('views', () => {
  test('are bounded, and always show the included tasks', () => {
    const graph = graphOf(100);
    for (const payload of 'abc') graph.attach('q1', 'eye', payload);
    const view = graph.view({ maxTasks: 3, maxEvidence: 2, maxHistory: 1, include: ['k90', 'k999'] });
    expect(view.tasks.map(({ id }) => id)).toEqual(['k1', 'k2', 'k90']);
    expect(view.tasks[0].evidence.map(({ payload }) => payload)).toEqual(['b', 'c']);
    expect(view).toMatchObject({ omittedTasks: 97, history: [{ op: 'attach', tasks: ['k1'] }] });
    expect(graph.view({ maxEvidence: 0, maxHistory: 0 })).toMatchObject({ history: [], omittedTasks: 50 });
    expect(graph.task('k1').evidence).toHaveLength(3);
  });

  test('are snapshots that share the tasks that did not change', () => {
    const graph = graphOf(2);
    const before = graph.view();
    graph.update('q2', { note: 'changed' });
    expect(graph.view().tasks[0]).toBe(before.tasks[0]);
    expect(before.tasks[1].version.id).toBe('q2');
    expect(() => before.tasks.pop()).toThrow(TypeError);
  });
});

describe('the log', () => {
  test('is not changed by a caller who reuses a call', () => {
    const graph = graphOf(2);
    const call = { op: 'close', task: 'k1' };
    graph.apply(call);
    call.task = 'k2';
    expect(ids(graph.stateAt(3))).toEqual(['k2']);
  });

  test('that is damaged or of another format is refused', () => {
    const graph = graphOf(3);
    expect(() => TaskGraph.fromLog(graph.log.slice(1))).toThrow(/Entry 1 /);
    expect(() => TaskGraph.fromLog([graph.log[0], null])).toThrow(/Entry 2 /);
    expect(() => TaskGraph.fromJSON({ format: 2, log: [] })).toThrow(/"format": 1/);
    expect(() => graph.stateAt(4)).toThrow(/3 entries/);
  });

  test('without history, the distant past is forgotten and still refuses writes', () => {
    const entries = [];
    const graph = graphOf(1, { keepHistory: false, staleWrites: 'fork', onEntry: (entry) => entries.push(entry) });
    for (let n = 0; n < 2500; n++) {
      graph.close(graph.open({ goal: '' }, { key: `job ${n}` }).made[0].task);
      graph.update(graph.task('k1').version.id, { note: `${n}` });
    }
    expect(graph.log).toEqual([]);
    expect(graph.version('q1')).toBeUndefined();
    expect(graph.update('q1', { note: '' }).code).toBe('STALE_VERSION');
    expect(graph.lease('k2', { steps: 1 }).code).toBe('TASK_CLOSED');
    expect(graph.isClosed('k2')).toBe(true);
    expect(graph.close('k9999').code).toBe('UNKNOWN_TASK');
    expect(graph.open({ goal: '' }, { key: 'job 2499' }).code).toBe('TASK_CLOSED');
    expect(graph.open({ goal: '' }, { key: 'job 0' }).ok).toBe(true);
    expect(() => graph.toJSON()).toThrow(/onEntry/);
    expect(TaskGraph.fromLog(entries).view()).toEqual(graph.view());
  });
});
