import type { Job } from '@teamgraph/core';
import { builtInPatterns, comuros, orchestratorBelief } from '@teamgraph/patterns';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { calmTown, drive, play } from './helpers.ts';

const goTo = (region: string) => ({ do: 'go_to', region });
const explore = (...regions: string[]) => ({ do: 'explore', regions });
const escort = { do: 'escort', report: 'p1' };
const groupAt = (at: string, more = {}) => ({ placed: [{ at, step: 1, size: 3, ...more }] });

function contentsOf(value: unknown, seen = new Map<object, number>()): unknown {
  if (typeof value === 'function') return null;
  if (typeof value !== 'object' || value === null) return value;
  if (seen.has(value)) return seen.get(value);
  seen.set(value, seen.size);
  const parts = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
  return parts.map((part) => contentsOf(part, seen));
}

describe('travel', () => {
  test('takes 1 step a region in the air, 3 on the street and 5 with a group', async () => {
    const { act, events } = await drive(calmTown({ people: groupAt('r3_c3') }));
    expect(await act('air', goTo('r3_c3'))).toEqual({ steps: 6 });
    expect(await act('g1', escort)).toEqual({ steps: 6 * 3 + 6 * 5 });
    expect(events.at(-1)).toMatchObject({ name: 'rescued', data: { size: 3, afterSteps: 53 } });
  });

  test('ground robots go round blocks and fire that they did not know of', async () => {
    const fire = { ignitions: [{ at: 'r0_c2', step: 0 }], spreadSteps: 'never' };
    const { act } = await drive(calmTown({ map: { streetsKnown: false }, fire }));
    expect((await act('g1', goTo('r0_c3'))).steps).toBeGreaterThanOrEqual(9 * 3);
    expect(await act('g1', goTo('r0_c2'))).toMatchObject({ error: 'NO_ROUTE' });
    expect(await act('g1', goTo('r4_c4'))).toMatchObject({ error: 'NO_ROUTE' });
    expect(await act('air', goTo('r0_c2'))).toEqual({ steps: 2 });
  });

  test('congestion slows the street and not the air', async () => {
    const { act } = await drive(calmTown({ map: { grid: '....' }, congestion: { regions: 4 } }));
    expect(await act('g1', goTo('r0_c3'))).toEqual({ steps: 18 });
    expect(await act('air', goTo('r0_c3'))).toEqual({ steps: 3 });
  });

  test('an order given again loses no ground', async () => {
    const { world, step, act } = await drive(calmTown());
    world.start('g1', goTo('r0_c2'));
    await step(2);
    world.abort('g1');
    expect(await act('g1', goTo('r0_c2'))).toEqual({ steps: 4 });
  });

  test('a job costs what it then takes', async () => {
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(3, 6, 9), fc.nat(9), async (row, column) => {
        const at = `r${row}_c${column}`;
        const { act, see } = await drive(calmTown({ people: groupAt(at) }));
        await act('air', goTo(at));
        const cost = see()
          .draft()
          .cost(see().job('escort_p1') as Job, ['g1']);
        expect(await act('g1', escort)).toEqual({ steps: cost });
      }),
      { seed: 1, numRuns: 10 },
    );
  });
});

describe('sensing', () => {
  test('only a survey sees the neighbours, and only a ground robot learns who is there', async () => {
    const { act, see } = await drive(calmTown({ people: groupAt('r0_c4') }));
    await act('air', goTo('r0_c3'));
    expect(see().map.reports.all()).toEqual([]);
    await act('air', explore('r0_c3'));
    expect(see().map.reports.all()).toMatchObject([{ count: 3 }]);
    expect(see().map.reports.get('p1')?.identities).toBeUndefined();
    await act('g1', { do: 'inspect', region: 'r0_c4' });
    expect(see().graph().getNodeAttributes('p1')).toMatchObject({ kind: 'people', identities: ['g1'] });
    expect(see().graph().neighbors('p1')).toEqual(['r0_c4']);
  });

  test('a survey misses one look in ten and miscounts by up to one', async () => {
    const people = { ...groupAt('r0_c1'), deadlineSteps: 5000 };
    const { act, see } = await drive(calmTown({ people, sensing: { missChance: 0.1, countError: 1 } }));
    const counts = new Set<number | undefined>();
    let misses = 0;
    for (let look = 0; look < 2000; look++) {
      await act('air', explore('r0_c0'));
      const [report] = see().map.reports.all();
      if (report?.seenStep !== see().map.step) misses++;
      else counts.add(report.count);
    }
    expect(misses / 2000).toBeCloseTo(0.1, 1);
    expect([...counts].sort()).toEqual([2, 3, 4]);
  });

  test('what nobody has looked at changes nothing that an agent can read', async () => {
    const readAll = async (hidden: object) => {
      const { act, see } = await drive(calmTown({ map: { grid: '......\n......' }, ...hidden }));
      await act('air', explore('r0_c1'));
      const observation = see();
      const draft = observation.draft();
      return {
        // Every object that a plug-in could reach from it, not only what it prints.
        reachable: JSON.stringify(contentsOf(observation)),
        graph: observation.graph().export(),
        text: observation.describe(),
        costs: observation.jobs.map((job) => draft.cost(job, ['g1'])),
        steps: observation.places.ids.map((id) => observation.places.travelSteps('g1', 'r0_c0', id)),
      };
    };
    const plain = await readAll({ map: { grid: '......\n......', streetsKnown: false } });
    const hiding = await readAll({
      map: { grid: '....#.\n...#..', streetsKnown: false },
      people: groupAt('r0_c3'),
      fire: { ignitions: [{ at: 'r1_c5', step: 0 }] },
    });
    expect(hiding).toEqual(plain);
  });
});

describe('escorts', () => {
  const pickedUp = async (people = {}, options = {}) => {
    const town = await drive(calmTown({ people: { ...groupAt('r0_c3'), ...people } }), options);
    await town.act('air', goTo('r0_c3'));
    town.world.start('g1', escort);
    await town.step(10);
    return town;
  };

  test('one robot holds a group, and can resume after an abort', async () => {
    const { world, act, see } = await pickedUp();
    expect(see().job('escort_p1')?.heldBy).toEqual(['g1']);
    world.abort('g1');
    expect(see().dryRun([{ robot: 'g2', actions: [escort] }])).toEqual([
      'g2: escort(p1) would fail: g1 is escorting p1',
    ]);
    expect(await act('g2', escort)).toMatchObject({ error: 'TAKEN' });
    expect(await act('g1', escort)).toEqual({ steps: 14 });
    expect(world.progress()).toEqual({ completionRate: 1, finished: true });
  });

  test('a broken robot leaves its group to the others', async () => {
    const { world, act } = await pickedUp();
    world.abort('g1');
    world.breakDown?.('g1');
    expect((await act('g2', escort)).error).toBeUndefined();
    expect(world.progress().completionRate).toBe(1);
  });

  test('the deadline holds on the way too', async () => {
    const { world, step } = await pickedUp({ deadlineSteps: 20 });
    expect(await step(20)).toMatchObject([{ robot: 'g1', error: { code: 'GROUP_LOST' } }]);
    expect(world.progress()).toEqual({ completionRate: 0, finished: true });
  });

  test.each([
    [false, { error: 'CANNOT_ESCORT' }],
    [true, { steps: 15 }],
  ])('with aerialEscorts %s', async (aerialEscorts, outcome) => {
    const { act } = await drive(calmTown({ people: groupAt('r0_c3') }), { aerialEscorts });
    await act('air', goTo('r0_c3'));
    expect(await act('air', escort)).toMatchObject(outcome);
  });

  test('fire takes the people whom it reaches', async () => {
    const { step, events } = await drive(
      calmTown({ people: groupAt('r9_c9'), fire: { ignitions: [{ at: 'r9_c9', step: 5 }] } }),
    );
    await step(5);
    expect(events.at(-1)).toMatchObject({ name: 'lost', data: { cause: 'fire' } });
  });
});

describe('episodes', () => {
  test('one seed gives every pattern the same 14 groups', async () => {
    const arrivals = async (pattern: typeof comuros, seed: number) =>
      (await play('downtown', { pattern, seed }))
        .of('world')
        .flatMap(({ name, step, data }) => (name === 'appeared' ? [{ step, data }] : []));
    const first = await arrivals(comuros, 3);
    expect(first).toHaveLength(14);
    expect(await arrivals(orchestratorBelief, 3)).toEqual(first);
    expect(await arrivals(comuros, 4)).not.toEqual(first);
  });

  test('a full trace changes nothing, and draws both the truth and the belief', async () => {
    const full = await play('downtown', { fullTrace: true, settings: { maxSteps: 150 } });
    expect(full.metrics).toEqual((await play('downtown', { settings: { maxSteps: 150 } })).metrics);
    const blocksAtStart = (layer: string) =>
      full
        .of('scene')
        .find((scene) => scene.layer === layer)
        ?.set.filter(({ role }) => role === 'blocked');
    expect(blocksAtStart('truth')).toHaveLength(36);
    expect(blocksAtStart('belief')).toHaveLength(0);
  });

  test('time to rescue is a mean over people', async () => {
    const placed = [
      { at: 'r0_c1', step: 1, size: 1 },
      { at: 'r9_c9', step: 1, size: 4 },
    ];
    const { metrics, of } = await play(calmTown({ people: { placed } }));
    const [near = 0, far = 0] = of('world').flatMap(({ name, step }) => (name === 'rescued' ? [step - 1] : []));
    expect(metrics.timeToRescue).toBeCloseTo((near + 4 * far) / 5);
    expect(metrics.timeToPickup).toBeCloseTo((near - 5 + 4 * (far - 90)) / 5);
  });

  test('the penalised time charges the deadline to the lost and to those still in the streets', async () => {
    const placed = [
      { at: 'r0_c1', step: 1, size: 1 },
      { at: 'r9_c9', step: 1, size: 4 },
      { at: 'r9_c0', step: 29, size: 2 },
    ];
    const fire = { ignitions: [{ at: 'r9_c9', step: 5 }] };
    const { metrics } = await play(calmTown({ people: { placed }, fire, maxSteps: 30 }));
    expect(metrics.completionRate).toBe(1 / 7);
    expect(metrics.penalisedTimeToRescue).toBeCloseTo((Number(metrics.timeToRescue) + 6 * 300) / 7);
  });

  test.each(builtInPatterns.flatMap((pattern) => [3, 9, 15].map((robots) => [pattern.name, robots, pattern] as const)))(
    '%s rescues people with %i robots',
    async (_name, robots, pattern) => {
      const { end, metrics } = await play('downtown', { pattern, robots, seed: 2, settings: { maxSteps: 300 } });
      expect(end).toBe('step-limit');
      expect(metrics.completionRate).toBeGreaterThan(0);
    },
  );
});
