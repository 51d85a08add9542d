import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CallGate, NOTHING_SPENT, type Spending } from '../src/model/gate.ts';

const REPORT = { usage: { inputTokens: 100, outputTokens: 20, cost: 1 } };

/** Calls that ask at once, to two servers of which "slow" has one slot. */
function openCalls(count: number, budget: Partial<Spending>, concurrency: number, before = NOTHING_SPENT) {
  const state = { saved: before, underWay: [] as string[], refused: 0 };
  const gate = new CallGate({ budget, concurrency, serverConcurrency: new Map([['slow', 1]]) }, before, (total) => {
    state.saved = total;
  });
  for (let index = 0; index < count; index++) {
    const server = index % 4 === 0 ? 'slow' : 'fast';
    const id = `${server}${index}`;
    void gate.acquire(id, [server]).then((refusal) => (refusal ? state.refused++ : state.underWay.push(id)));
  }
  return { gate, state };
}

describe('the gate of a sweep', () => {
  it('keeps its limits and its budget over runs that are killed at any moment', () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...(['calls', 'cost'] as const)),
        fc.integer({ min: 1, max: 40 }),
        fc.integer({ min: 1, max: 8 }),
        fc.array(fc.array(fc.nat(), { minLength: 1, maxLength: 15 }), { maxLength: 6 }),
        async (measure, limit, concurrency, runs) => {
          let [saved, paid] = [NOTHING_SPENT, 0];
          for (const endings of runs) {
            const { gate, state } = openCalls(60, { [measure]: limit }, concurrency, saved);
            await nextTurn();
            for (const ending of endings) {
              expect(state.underWay.length).toBeLessThanOrEqual(concurrency);
              expect(state.underWay.filter((id) => id.startsWith('slow')).length).toBeLessThanOrEqual(1);
              for (const id of state.underWay.splice(ending % (state.underWay.length || 1), 1)) {
                gate.release(id, REPORT);
                paid++;
              }
              await nextTurn();
            }
            paid += state.underWay.length;
            saved = state.saved;
            expect(saved.calls).toBe(paid);
          }
          expect(paid).toBeLessThanOrEqual(limit);
        },
      ),
      { seed: 1 },
    ));

  it('does not let a full server hold up the calls to another, and charges nothing for a failure', async () => {
    const { gate, state } = openCalls(8, {}, 8);
    await nextTurn();
    expect(state.underWay).toHaveLength(7);
    gate.release('fast1', {});
    await nextTurn();
    expect(state.saved.calls).toBe(6);
  });

  it('lets no call through that it could not put on record', async () => {
    const full = new Error('the disk is full');
    const gate = new CallGate({ budget: {}, concurrency: 1, serverConcurrency: new Map() }, NOTHING_SPENT, () => {
      throw full;
    });
    expect([await gate.acquire('call', []), gate.failure]).toEqual([full.message, full]);
  });
});
