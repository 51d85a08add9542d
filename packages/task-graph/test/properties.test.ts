import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TaskGraph } from '../src/index.ts';
import { ALL, AUTHORS, choice, OPS, toCall } from './random-calls.ts';

const moves = fc.array(fc.tuple(fc.constantFrom(...OPS), choice, choice, choice), { minLength: 20, maxLength: 50 });
const check = (property) =>
  fc.assert(fc.property(moves, fc.constantFrom('refuse', 'fork'), property), { seed: 1, numRuns: 100 });

function play(moves, staleWrites, afterCall = () => {}) {
  let step = 0;
  const graph = new TaskGraph({ staleWrites, isExecuting: (holder) => holder === AUTHORS[step % 3] });
  for (const move of moves) {
    if (++step % 2 === 0) graph.expireLeases(step);
    const before = graph.view(ALL);
    const text = `write ${step}`;
    const call = toCall(graph, move, text);
    const result = graph.apply(call, { author: AUTHORS[move[3] % 3], step, seconds: step });
    afterCall({ graph, before, call, result, text });
  }
  return graph;
}

test('the log, through JSON, replays to the same state at every moment', () => {
  check((moves, staleWrites) => {
    const moments = new Map();
    const textOf = (graph) => JSON.stringify(graph.view(ALL));
    const played = play(moves, staleWrites, ({ graph }) => moments.set(graph.log.length, textOf(graph)));
    const copy = TaskGraph.fromJSON(JSON.parse(JSON.stringify(played)));
    expect(copy.nextLeaseExpiryStep).toBe(played.nextLeaseExpiryStep);
    for (const [length, text] of moments) expect(textOf(copy.stateAt(length))).toBe(text);
  });
});

test('a refusal changes nothing, not even the next id', () => {
  const codes = new Set();
  check((moves, staleWrites) => {
    const played = play(moves, staleWrites, ({ graph, before, result }) => {
      if (result.ok) return;
      codes.add(result.code);
      expect(graph.view(ALL)).toEqual(before);
    });
    const withoutRefusals = TaskGraph.fromLog(played.log.filter(({ result }) => result?.ok !== false));
    expect(withoutRefusals.open({ goal: '' })).toEqual(played.open({ goal: '' }));
  });
  expect([...codes]).toEqual(expect.arrayContaining(['CYCLE', 'LEASE_HELD', 'STALE_VERSION', 'TASK_REPLACED']));
});

test('an identity has at most one current version, and no write vanishes', () => {
  check((moves, staleWrites) => {
    const newest = new Map();
    play(moves, staleWrites, ({ graph, before, call, result, text }) => {
      const { tasks } = graph.view(ALL);
      if (result.ok && !result.existed) {
        for (const { task, version } of result.made) {
          newest.set(task, version);
          expect(JSON.stringify(graph.task(task).version)).toContain(`"${text}"`);
        }
      }
      expect(new Set(tasks.map(({ id }) => id)).size).toBe(tasks.length);
      for (const { id, version } of tasks) expect(version.id).toBe(newest.get(id));
      // Only a call that named a version, or closed its task, can end its time as the current one.
      const named = [call.version, ...(call.versions ?? [])];
      const ended = before.tasks.filter(({ id, version }) => graph.task(id)?.version !== version);
      for (const { id, version } of ended) expect(named.includes(version.id) || call.task === id).toBe(true);
    });
  });
});

test('closing ready tasks always finishes the graph, replaced tasks included', () => {
  check((moves, staleWrites) => {
    const graph = play(moves, staleWrites);
    for (let { tasks } = graph.view(ALL); tasks.length > 0; { tasks } = graph.view(ALL)) {
      expect(graph.close(tasks.find(({ ready }) => ready)?.id).ok).toBe(true);
    }
    const made = new Set(graph.log.flatMap(({ result }) => result?.made?.map(({ task }) => task) ?? []));
    expect(graph.view().closedTasks).toBe(made.size);
    expect(graph.nextLeaseExpiryStep).toBeUndefined();
  });
});

test('calls tried on a draft come out the same as a batch', () => {
  check((moves, staleWrites) => {
    const graph = new TaskGraph({ staleWrites });
    for (const goal of 'abc') graph.open({ goal });
    const draft = TaskGraph.draft(graph.view(), { staleWrites });
    // An id such as k9 is unknown to the draft, and may by chance be one that the batch makes.
    const isGuess = (call) => /"[kq]([4-9]|1\d)"/.test(JSON.stringify(call));
    const calls = [];
    const tried = [];
    for (const [index, move] of moves.entries()) {
      const call = toCall(draft, move, `write ${index}`);
      if (isGuess(call)) continue;
      calls.push(call);
      tried.push(draft.apply(call).code);
    }
    expect(graph.applyBatch(calls).map(({ code }) => code)).toEqual(tried);
    const outline = (of) => of.view(ALL).tasks.map(({ version, after }) => [version.spec, version.state, after.length]);
    expect(outline(graph)).toEqual(outline(draft));
  });
});
