import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wholeSteps } from '../src/bound/legs.ts';
import { gapCm, NO_WAY, turnCm } from '../src/bound/ways.ts';
import { workBound } from '../src/bound/work.ts';
import { zoneOf } from '../src/bound/zones.ts';
import { defineHouseholdTask } from '../src/index.ts';
import { distance, findSpot } from '../src/model/geometry.ts';
import { open } from './harness.ts';

const STEPS_PER_CM = 0.1;
const between = (min, max) => fc.noBias(fc.integer({ min, max }));
const point = (min, max) => fc.record({ x: between(min, max), y: between(min, max) });

test("every spot that a trip can end at lies in its site's zone", () => {
  const room = { bounds: { x: 203, y: 200, halfWidth: 204, halfDepth: 200, radius: 0 }, furniture: [] };
  const ways = Array.from({ length: 63 }, (_, tenths) => ({ x: Math.cos(tenths / 10), y: Math.sin(tenths / 10) }));
  const shape = fc.record({ halfWidth: between(0, 90), halfDepth: between(0, 90), radius: fc.constantFrom(0, 15) });
  fc.assert(
    fc.property(point(0, 400), shape, between(5, 60), point(-300, 700), (at, size, radius, from) => {
      const target = { ...at, ...size, room };
      const spot = findSpot({ type: { radius }, from, room, target }, [], 1);
      const zone = zoneOf(target, radius);
      return ways.every((way) => turnCm(zone, way, NO_WAY) <= turnCm([spot], way, NO_WAY) + 1e-9);
    }),
    { seed: 5, numRuns: 200 },
  );
});

/** The shortest mission, from every order of the legs, every robot for each, and every point of their zones. */
function optimum(legs, starts) {
  const tripSteps = (from, to) => wholeSteps(distance(from, to) * STEPS_PER_CM);
  let best = Infinity;
  const search = (left, robots, ends, mission) => {
    if (mission >= best) return;
    if (left.length === 0) best = mission;
    for (const leg of left.filter((each) => each === left.find(({ object }) => object === each.object))) {
      const rest = left.filter((other) => other !== leg);
      for (const [index, robot] of robots.entries()) {
        for (const from of leg.from) {
          const begin = Math.max(robot.step + tripSteps(robot.at, from), leg.headSteps, ends[leg.object] ?? 0);
          for (const at of leg.to) {
            const step = begin + leg.handSteps + tripSteps(from, at);
            const moved = robots.with(index, { at, step });
            search(rest, moved, { ...ends, [leg.object]: step }, Math.max(mission, step + leg.tailSteps));
          }
        }
      }
    }
  };
  const robots = starts.map((at) => ({ at, step: 0 }));
  search(legs, robots, {}, 0);
  return best;
}

test('the work bound never exceeds the optimum of a small case, and comes close to it', () => {
  const zone = fc
    .tuple(point(0, 800), fc.array(point(-120, 120), { minLength: 1, maxLength: 3 }))
    .map(([centre, offsets]) => offsets.map(({ x, y }) => ({ x: centre.x + x, y: centre.y + y })));
  const carry = fc.record({
    object: between(0, 2),
    from: between(0, 3),
    to: between(0, 3),
    handSteps: fc.constantFrom(2, 4),
    headSteps: fc.constantFrom(0, 0, 60),
    tailSteps: fc.constantFrom(0, 0, 30),
  });
  const ratios = [];
  fc.assert(
    fc.property(
      fc.array(zone, { minLength: 4, maxLength: 4 }),
      fc.array(carry, { minLength: 1, maxLength: 4 }),
      fc.array(point(300, 400), { minLength: 1, maxLength: 3 }),
      (zones, carries, starts) => {
        const legs = carries.map((each) => {
          const [from, to] = [zones[each.from], zones[each.to]];
          return { ...each, from, to, travelSteps: wholeSteps(gapCm(from, to) * STEPS_PER_CM) };
        });
        const bound = workBound(legs, { starts: starts.map((start) => [start]), stepsPerCm: STEPS_PER_CM });
        ratios.push(bound / optimum(legs, starts));
        expect(ratios.at(-1)).toBeLessThanOrEqual(1);
      },
    ),
    { seed: 5, numRuns: 200 },
  );
  expect(ratios.reduce((sum, ratio) => sum + ratio) / ratios.length).toBeGreaterThan(0.9);
});

/** The objects lie at one end of a long hall, and belong on the desk at the other. */
function hallTask(objects) {
  return defineHouseholdTask({
    scene: {
      rooms: { hall: { x: [0, 20], y: [0, 4] } },
      furniture: { desk: { at: [18, 2], size: [1, 1] } },
      starts: [[1, 2]],
    },
    objects,
    nodes: Object.keys(objects).map((id) => ({ id: `move_${id}`, goal: `(ontop ${id} desk)` })),
  });
}

test('the bound is for schedules of jobs: a plan that stacks its cargo is quicker', () => {
  const light = { weight: 'light', at: [2, 2] };
  const { world, run } = open(hallTask({ cup: light, plate: light }));
  const stack = ['navigate_to cup', 'grasp cup', 'place_on_top plate', 'grasp plate'];
  const plan = [...stack, 'navigate_to desk', 'place_on_top desk', 'grasp cup', 'place_on_top desk'];
  const steps = plan.reduce((sum, action) => sum + run('drone_0', action).steps, 0);
  expect(world.progress().finished).toBe(true);
  expect(steps).toBeLessThan(world.boundSteps() / 2);
});
