import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TaskGraph } from '../src/index.ts';
import { ALL, AUTHORS, choice, OPS, toCall } from './random-calls.ts';

const at = (author, step) => ({ author, step, seconds: step });
const viaJson = (value) => JSON.parse(JSON.stringify(value));
const textOf = (graph) => JSON.stringify([graph.view(ALL), graph.log]);

function replicas(options = {}) {
  const told = [];
  const graphs = AUTHORS.map(
    (replica) => new TaskGraph({ replica, onConflict: (conflict) => told.push({ replica, ...conflict }), ...options }),
  );
  return [told, ...graphs];
}

/** Ann and Bo, who both know of one task. */
function pair(options) {
  const [told, ann, bo, cy] = replicas(options);
  const [{ task, version }] = ann.open({ goal: 'Lay the table' }).made;
  ann.exchange(bo);
  return { told, ann, bo, cy, task, version };
}

describe('two replicas that were apart', () => {
  test('the later write to one version is refused after the fact, and its author is told', () => {
    const { told, ann, bo, task, version } = pair();
    expect(ann.update(version, { note: 'ann' }, at('ann', 2)).ok).toBe(true);
    expect(bo.update(version, { note: 'bo' }, at('bo', 1)).ok).toBe(true);
    ann.exchange(bo);
    expect(ann.task(task).version.state.note).toBe('bo');
    expect(told).toMatchObject([{ replica: 'ann', before: { ok: true }, after: { code: 'STALE_VERSION' } }]);
    expect(told[0].message).toMatch(/^The update by ann at step 2 was refused after all/);
  });

  test('or it forks, with the writes that were built on it', () => {
    const { told, ann, bo, task, version } = pair({ staleWrites: 'fork' });
    ann.update(version, { note: 'ann' }, at('ann', 1));
    const [first] = bo.update(version, { note: 'bo' }, at('bo', 1)).made;
    bo.update(first.version, { note: 'bo again' }, at('bo', 2));
    ann.exchange(bo);
    const notes = ann.view().tasks.map(({ id, version, forkedFrom }) => [id, version.state.note, forkedFrom]);
    expect(notes).toEqual([
      [task, 'ann', undefined],
      ['k1@bo', 'bo again', task],
    ]);
    expect(told[0]).toMatchObject({ replica: 'bo', after: { forked: true } });
  });

  test('the earlier lease is kept, and both the grantor and the holder of the other are told', () => {
    const { told, ann, bo, cy, task } = pair();
    ann.lease(task, { steps: 50 }, at('ann', 1));
    bo.lease(task, { steps: 50, holder: 'cy' }, at('bo', 2));
    bo.exchange(cy);
    expect(cy.leasedBy('cy')).toHaveLength(1);
    ann.exchange(bo);
    ann.exchange(cy);
    expect(cy.task(task).lease.holder).toBe('ann');
    expect(told.map(({ replica, after }) => `${replica} ${after.code}`)).toEqual(['bo LEASE_HELD', 'cy LEASE_HELD']);
  });

  test('one key opened twice is one task, and a write on top of the later opening is stale', () => {
    const [told, ann, bo] = replicas();
    ann.open({ goal: 'Sweep' }, { key: 'floor' }, at('ann', 1));
    const [made] = bo.open({ goal: 'Mop' }, { key: 'floor' }, at('bo', 2)).made;
    bo.update(made.version, { note: 'wet' }, at('bo', 3));
    bo.lease(made.task, { steps: 9 }, at('bo', 3));
    ann.exchange(bo);
    expect(bo.view().tasks).toMatchObject([{ version: { spec: { goal: 'Sweep' } }, lease: { holder: 'bo' } }]);
    expect(told.map(({ after }) => after.code ?? after.existed)).toEqual([true, 'STALE_VERSION']);
  });

  test('only the holder’s replica renews a lease, which comes back with word of it', () => {
    const { ann, bo, task } = pair({ isExecuting: () => true });
    ann.lease(task, { steps: 10 }, at('ann', 0));
    ann.exchange(bo);
    expect([ann.nextLeaseExpiryStep, bo.nextLeaseExpiryStep]).toEqual([5, 10]);
    ann.expireLeases(5);
    expect(bo.expireLeases(10)).toEqual([{ task, holder: 'ann' }]);
    ann.exchange(bo);
    expect(bo.task(task).lease).toEqual({ holder: 'ann', expiresAtStep: 15 });
  });

  test('a write comes after what its author had seen, whatever the stamps say', () => {
    const [told, ann, bo] = replicas();
    const [{ task }] = bo.open({ goal: 'Dust' }, {}, at('bo', 7)).made;
    ann.exchange(bo);
    ann.close(task, at('ann', 0));
    ann.exchange(bo);
    expect([bo.isClosed(task), told]).toEqual([true, []]);
  });
});

test('holdings name gaps, and only what is lacking is sent', () => {
  const [, ann, bo] = replicas();
  for (const goal of 'abcde') ann.open({ goal });
  ann.close('k9');
  const all = ann.entriesMissingFrom({});
  expect(bo.receive([all[3], all[0], all[3], all[1]])).toHaveLength(3);
  expect(bo.holdings()).toEqual({
    ann: [
      [1, 2],
      [4, 4],
    ],
  });
  expect(ann.entriesMissingFrom(bo.holdings())).toEqual([all[2], all[4]]);
});

test('misuse is named', () => {
  const { ann, bo } = pair();
  const namesake = new TaskGraph({ replica: 'ann' });
  namesake.open({ goal: 'Something else' });
  const [entry] = namesake.entriesMissingFrom({});
  expect(() => bo.receive([entry])).toThrow('Each replica needs its own name');
  expect(() => ann.exchange(namesake)).toThrow('Each replica needs its own name');
  expect(() => bo.receive([entry, { ...entry, call: { op: 'close' } }])).toThrow(
    'Entry 2 of those received needs "task"',
  );
  expect(() => bo.receive([null])).toThrow('a "header"');
  expect(() => new TaskGraph().exchange(ann)).toThrow('no replica');
  expect(() => new TaskGraph({ replica: 'di', keepHistory: false })).toThrow('keepHistory');
  expect(ann.open({ goal: '' }, {}, at('ann', Number.NaN)).code).toBe('INVALID_CALL');
});

describe('under loss, reordering, duplication and splits', () => {
  const moves = fc.array(fc.tuple(fc.constantFrom(...OPS), choice, choice, choice, choice), {
    minLength: 40,
    maxLength: 70,
  });
  const check = (property) =>
    fc.assert(fc.property(moves, fc.constantFrom('refuse', 'fork'), property), { seed: 1, numRuns: 50 });

  function play(moves, staleWrites, afterMove = () => {}) {
    let step = 0;
    const inFlight = [];
    /** What each author was last told of each of its entries. */
    const believed = new Map();
    const nameOf = ({ replica, sequence }) => `${replica} ${sequence}`;
    const graphs = AUTHORS.map(
      (replica) =>
        new TaskGraph({
          replica,
          staleWrites,
          isExecuting: () => step % 3 > 0,
          onWrite: (entry) => inFlight.push(...[0, 1, 2].map((to) => ({ to, entry: viaJson(entry) }))),
          onEntry: ({ header, result }) => header && believed.set(nameOf(header), result),
          onConflict: ({ entry: { header }, after }) =>
            header.replica === replica && believed.set(nameOf(header), after),
        }),
    );
    for (const [index, move] of moves.entries()) {
      const dice = move[4];
      const graph = graphs[dice % 3];
      step = index >> 1;
      graph.expireLeases(step, step);
      graph.apply(toCall(graph, move, `write ${index}`), at(AUTHORS[dice % 3], step));
      const cutOff = Math.floor(index / 15) % 4;
      for (const draw of move.slice(1)) {
        const { to, entry } = inFlight[draw % inFlight.length] ?? {};
        // One in five stays in flight, to arrive again.
        if (draw % 5 > 0) inFlight.splice(draw % inFlight.length, 1);
        if (entry && draw % 7 > 1 && to !== cutOff && entry.header.replica !== AUTHORS[cutOff])
          graphs[to].receive([entry]);
      }
      if (dice % 11 === 0) graphs[(cutOff + 1) % 3].exchange(graphs[(cutOff + 2) % 3]);
      afterMove(graph);
    }
    for (const graph of graphs) graph.expireLeases(step, step);
    for (const other of [1, 2, 1]) graphs[0].exchange(graphs[other]);
    return { graphs, believed, nameOf };
  }

  test('replicas converge, and each author knows how every one of its calls came out', () => {
    const seen = new Set();
    const outcome = ({ ok, existed, made }) => [ok, existed, made?.map(({ task }) => task)];
    check((moves, staleWrites) => {
      const { graphs, believed, nameOf } = play(moves, staleWrites);
      for (const graph of graphs) expect(textOf(graph)).toBe(textOf(graphs[0]));
      expect(graphs[0].log).toHaveLength(believed.size);
      for (const { header, result } of graphs[0].log) {
        expect(outcome(believed.get(nameOf(header)))).toEqual(outcome(result));
        seen.add(result.code ?? (result.forked ? 'forked' : result.existed && 'existed'));
      }
    });
    expect([...seen]).toEqual(
      expect.arrayContaining(['LEASE_HELD', 'STALE_VERSION', 'TASK_CLOSED', 'forked', 'existed']),
    );
  });

  test('rolling back leaves no trace: a replica is always what its entries give when applied afresh', () => {
    check((moves, staleWrites) => {
      let count = 0;
      play(moves, staleWrites, (graph) => {
        graph.view(ALL);
        if (++count % 6 === 0) expect(textOf(TaskGraph.fromJSON(viaJson(graph)))).toBe(textOf(graph));
      });
    });
  });
});

test('a replica that hears nobody decides every call as a plain graph does', () => {
  const moves = fc.array(fc.tuple(fc.constantFrom(...OPS), choice, choice, choice), { minLength: 30, maxLength: 50 });
  const property = (moves, staleWrites) => {
    const [plain, replica] = [undefined, 'ann'].map((replica) => {
      const graph = new TaskGraph({ staleWrites, replica });
      for (const goal of 'abcdefgh') graph.open({ goal });
      return moves.map(([op, a, b, c], step) => {
        graph.expireLeases(step);
        // Aims only at open tasks, since a guessed id would name a task in one graph alone.
        const call = graph.view().tasks.length > 0 && toCall(graph, [op, a % 5 ? a : 1, b % 5 ? b : 2, c], `${step}`);
        return [graph.apply(call, at(AUTHORS[c % 3], step)).code, graph.view(ALL).tasks.map(({ ready }) => ready)];
      });
    });
    expect(replica).toEqual(plain);
  };
  fc.assert(fc.property(moves, fc.constantFrom('refuse', 'fork'), property), { seed: 1, numRuns: 30 });
});
