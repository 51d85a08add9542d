import { type Job, type Json, jobFact } from '@teamgraph/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RescueObservation } from '../src/index.ts';
import { calmTown, drive } from './helpers.ts';

const goTo = (region: string) => ({ do: 'go_to', region });
const town = calmTown({ map: { streetsKnown: false }, people: { placed: [{ at: 'r0_c3', step: 1, size: 2 }] } });
const local = { apart: true, knowledge: 'local' } as const;
const lossy = { apart: true, network: { isPerfect: false, delaySeconds: 0, robotLinks: 'perfect' } } as const;
const escorts = (observation: RescueObservation) => observation.jobs.flatMap(({ id }) => id.match(/^escort.*/) ?? []);
const viaJson = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

function readAll(observation: RescueObservation) {
  const { jobs, places, facts } = observation;
  return viaJson({
    jobs,
    facts,
    text: observation.describe(),
    robots: ['air', 'g1'].map((id) => observation.robot(id)),
    costs: jobs.map((job) => observation.draft().cost(job, ['air'])),
    choices: observation.choices?.('g1', 'escort', 'report'),
    faults: observation.dryRun([{ robot: 'g2', actions: [{ do: 'escort', report: 'p1' }] }]),
    places: places.ids.map((id) => [places.lastSeenStep(id), places.travelSteps('g1', 'r0_c0', id)]),
    graph: observation.graph().export(),
  });
}

test('a snapshot answers for its moment, whatever happens next', async () => {
  const { act, see } = await drive(town, {}, { knowledge: 'local' });
  await act('air', goTo('r0_c3'));
  const [then, snapshot] = [readAll(see()), see().snapshot()];
  await act('air', { do: 'explore', regions: ['r1_c1', 'r5_c5'] });
  await act('g1', { do: 'escort', report: 'p1' });
  expect(readAll(see())).not.toEqual(then);
  expect(readAll(snapshot)).toEqual(then);
});

test('with local knowledge a team knows only what it sees or is told', async () => {
  const { world, act, see, updates } = await drive(town, {}, local);
  await act('air', goTo('r0_c3'));
  expect([escorts(see(0)), escorts(see(1)), updates]).toEqual([['escort_p1'], [], []]);

  const facts = viaJson(see(0).facts ?? []);
  expect(facts.map(({ text }) => text)).toContain('p1: 2 at r0_c3');
  expect(world.learn?.(1, [...facts, { kind: 'people', subject: 'p7', step: 1, value: 3, text: '' }])).toEqual(facts);
  expect(world.learn?.(1, facts)).toEqual([]);
  expect(see(1).places.lastSeenStep('r0_c3')).toBe(3);

  await act('air', goTo('r9_c9'));
  await act('g1', { do: 'escort', report: 'p1' });
  expect(escorts(see(0))).toEqual(['escort_p1']);
  world.learn?.(0, [jobFact('escort_p1', 'done', 30)]);
  world.learn?.(1, facts);
  expect([escorts(see(0)), escorts(see(1))]).toEqual([[], []]);
});

test('two teams that name one group apart agree on one name when they meet', async () => {
  const { world, act, see } = await drive(town, {}, local);
  await act('air', goTo('r0_c3'));
  await act('g1', goTo('r0_c3'));
  expect([escorts(see(0)), escorts(see(1))]).toEqual([['escort_p1'], ['escort_p2']]);
  const [first = [], second = []] = [see(0).facts, see(1).facts];
  world.learn?.(0, second);
  world.learn?.(1, first);
  expect([escorts(see(0)), escorts(see(1))]).toEqual([['escort_p1'], ['escort_p1']]);
});

test('on a bad network a team learns from the updates that reach it, in any order', async () => {
  const run = async (order: (updates: Json[]) => Json[]) => {
    const { world, act, see, updates, step } = await drive(town, {}, lossy);
    await act('air', { do: 'explore', regions: ['r0_c3', 'r2_c2'] });
    world.start('air', { do: 'escort', report: 'p1' });
    await step(8);
    expect(escorts(see(1))).toEqual([]);
    for (const data of order(updates.filter(({ team }) => team === 0).map(({ data }) => viaJson(data)))) {
      world.receive?.(1, data, 0);
    }
    expect((see(1).job('escort_p1') as Job).heldBy).toEqual(['air']);
    expect(see(1).robot('air')).toEqual(see(0).robot('air'));
    expect(see(1).describe()).toEqual(see(0).describe());
  };
  const shuffled = (keys: number[]) => (updates: Json[]) =>
    updates.toSorted((a, b) => (keys[updates.indexOf(a)] ?? 0) - (keys[updates.indexOf(b)] ?? 0));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(), { minLength: 20 }), (keys) => run(shuffled(keys))),
    { seed: 1, numRuns: 15 },
  );
});

test('what a robot sees out of contact reaches its team only when contact returns', async () => {
  const { world, act, see } = await drive(town, {}, { network: { ...lossy.network, robotLinks: 'radio' } });
  world.setContact?.('air', false);
  await act('air', goTo('r0_c3'));
  expect([escorts(see()), see().robot('air')?.place]).toEqual([[], 'r0_c0']);
  expect(escorts(world.observeAlone?.('air') as RescueObservation)).toEqual(['escort_p1']);
  expect(world.positionOf?.('air')).toEqual([875, 2375]);

  world.start('air', { do: 'escort', report: 'p1' });
  await world.step(2);
  world.setContact?.('air', true);
  expect(see().job('escort_p1')?.heldBy).toEqual(['air']);
  world.abort('air');
  await act('air', { do: 'escort', report: 'p1' });
  expect([escorts(see()), world.progress().completionRate]).toEqual([[], 1]);
});

test('varyLayout draws the start and the spread of fire from the seed', async () => {
  const startOf = async (seed: number, varyLayout: boolean) =>
    (await drive('downtown', {}, { seed, varyLayout })).see().robot('g1')?.place;
  const starts = await Promise.all([1, 2, 3, 4].map((seed) => startOf(seed, true)));
  expect(new Set(starts).size).toBeGreaterThan(2);
  expect([await startOf(1, true), await startOf(1, false)]).toEqual([starts[0], 'r0_c0']);
});
