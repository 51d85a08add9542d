import { createRandom } from '@teamgraph/core';
import { expect, test } from 'vitest';
import { play as makeMove } from '../src/goals/arrange.ts';
import { House } from '../src/model/house.ts';
import { isTrue } from '../src/model/predicates.ts';
import { ancestorsOf, Overlay } from '../src/model/state.ts';
import { play, save } from './harness.ts';

const OBJECTS = ['cup', 'tray', 'carton', 'pear'];
const FURNITURE = ['bench', 'cabinet'];
const VERBS = ['place_on_top', 'place_inside', 'place_next_to', 'place_under'];

/** An activity whose goal is read off a state that some random moves lead to, so it can be met. */
function solvableActivity(seed) {
  const random = createRandom(seed, 'activity');
  const starts = OBJECTS.map((id, index) => {
    const other = random.pick(['floor', ...FURNITURE, ...OBJECTS.slice(0, index)]);
    return { id, other, isInside: other !== 'floor' && random.next() < 0.4 };
  });
  const house = new House({
    scene: {
      rooms: { floor: { x: [0, 9], y: [0, 9] } },
      furniture: { bench: { at: [2, 2], size: [1, 1] }, cabinet: { at: [6, 6], size: [1, 1] } },
      starts: [[4, 4]],
    },
    objects: Object.fromEntries(starts.map(({ id, other, isInside }) => [id, { [isInside ? 'inside' : 'on']: other }])),
  });
  const end = new Overlay(house);
  for (let moves = 0; moves < 4; moves++) {
    const [object, target] = [random.pick(house.objects), random.pick(house.entities)];
    if (target === object || ancestorsOf(end, target).includes(object)) continue;
    makeMove(end, { verb: target.kind === 'room' ? VERBS[0] : random.pick(VERBS), object, target });
  }
  const literals = house.objects.flatMap((subject) =>
    house.entities.flatMap((other) =>
      (other === subject ? [] : ['ontop', 'inside', 'nextto', 'under', 'touching']).flatMap((predicate) => {
        const atom = `(${predicate} ${subject.id} ${other.id})`;
        if (isTrue(end, predicate, subject, other)) return atom;
        return isTrue(house, predicate, subject, other) || random.next() < 0.05 ? `(not ${atom})` : [];
      }),
    ),
  );
  return `(define (problem random) (:objects ${[...OBJECTS, ...FURNITURE, 'floor'].map((id) => `${id} - ${id}`).join(' ')})
    (:init (inroom floor hall) (inroom bench hall) (inroom cabinet hall)
      ${starts.map(({ id, other, isInside }) => `(${isInside ? 'inside' : 'ontop'} ${id} ${other})`).join(' ')})
    (:goal (and ${random
      .shuffle(literals)
      .slice(0, 2 + random.integer(5))
      .join(' ')})))`;
}

test('any goal that some moves bring about is accepted and completed', async () => {
  const misses = [];
  for (let seed = 1; seed <= Number(process.env.RUNS ?? 300); seed++) {
    const text = solvableActivity(seed);
    const { end } = await play(save({ 'random.bddl': text }), { robots: 3 * (1 + (seed % 3)), seed }).catch(
      ({ message }) => ({ end: message }),
    );
    if (end !== 'completed') misses.push(`${seed} ${end}: ${text.split('\n').slice(2).join('')}`);
  }
  expect(misses).toEqual([]);
}, 100_000);
