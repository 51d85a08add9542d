import fc from 'fast-check';
import { expect, test } from 'vitest';
import { household } from '../src/index.ts';
import { findSpot } from '../src/model/geometry.ts';
import { flatTask, open, play, TEAM } from './harness.ts';

const options = { seed: 3, numRuns: 60 };
const index = fc.nat(1000);
const at = (items, position) => items[position % items.length];

test('the spot search agrees with looking at every grid point', () => {
  const centimetres = fc.integer({ min: -50, max: 450 });
  const size = fc.integer({ min: 0, max: 70 });
  const footprint = fc.record({ x: centimetres, y: centimetres, halfWidth: size, halfDepth: size, radius: size });
  const edge = (x, y, to) =>
    Math.max(0, Math.abs(x - to.x) - to.halfWidth) ** 2 + Math.max(0, Math.abs(y - to.y) - to.halfDepth) ** 2;
  const scenario = [footprint, footprint, fc.array(footprint, { maxLength: 6 }), fc.integer({ min: 5, max: 60 })];
  fc.assert(
    fc.property(...scenario, (from, target, robots, radius) => {
      const bounds = { x: 200, y: 200, halfWidth: 200, halfDepth: 200, radius: 0 };
      const away = ({ x, y }) => (x - from.x) ** 2 + (y - from.y) ** 2;
      const spots = [];
      for (let x = 0; x <= 400; x += 10) {
        for (let y = 0; y <= 400; y += 10) {
          const isInside = Math.min(x, y, 400 - x, 400 - y) >= radius;
          const isFree = robots.every((other) => edge(x, y, other) >= (radius + other.radius) ** 2);
          if (isInside && isFree && edge(x, y, target) <= (70 + radius + target.radius) ** 2) spots.push({ x, y });
        }
      }
      const found = findSpot({ type: { radius }, from, room: { bounds, furniture: [] }, target }, robots);
      if (spots.length === 0) return found === undefined;
      expect(spots).toContainEqual({ x: found.x, y: found.y });
      expect(away(found)).toBe(Math.min(...spots.map(away)));
    }),
    { ...options, numRuns: 300 },
  );
});

const task = flatTask();
const targets = ['cup', 'crate', 'cup', 'crate', 'desk', 'shelf', 'bench', 'east', 'jackal_0', 'jackal_1', 'arm_0'];

/** Each turn some robots go to something at once, and then all try a hand action on it. */
const turns = fc.array(fc.array(fc.tuple(index, index), { minLength: 1, maxLength: 6 }), {
  minLength: 10,
  maxLength: 25,
});

function playAtRandom(game, turnList, check) {
  for (const turn of turnList) {
    const aims = new Map(turn.map(([robot, target]) => [at(game.robots, robot), at(targets, target)]));
    game.together(Object.fromEntries([...aims].map(([{ id }, target]) => [id, `navigate_to ${target}`])));
    check();
    const handAction = ([{ id, team }, target]) => {
      const isFull = game.world.observe(team).robot(id).holding;
      const verbs = target.startsWith('jackal') ? ['unload_from', 'load_onto'] : ['grasp', 'place_on_top'];
      return [id, `${verbs[isFull ? 1 : 0]} ${target}`];
    };
    game.together(Object.fromEntries([...aims].map(handAction)));
    check();
  }
}

test('there is one holder for each object and one robot on each spot, always', () => {
  fc.assert(
    fc.property(turns, index, (turnList, seed) => {
      const game = open(task, { layout: [TEAM, TEAM], seed });
      playAtRandom(game, turnList, () => {
        const reports = game.robots.map(({ id, team }) => game.world.observe(team).robot(id));
        const held = reports.flatMap(({ holding = [] }) => holding);
        expect(new Set(held).size).toBe(held.length);
        const spots = reports.map(({ id, positionMetres }) => `${id.startsWith('drone')} ${positionMetres}`);
        expect(new Set(spots).size).toBe(spots.length);
      });
    }),
    options,
  );
});

test('an agent places other robots exactly where it last saw them', () => {
  fc.assert(
    fc.property(turns, (turnList) => {
      const game = open(task, { layout: [['Crazyflie'], ['RidgebackUr', 'Jackal'], TEAM] });
      const truth = ({ id, team }) => game.world.observe(team).robot(id);
      const noted = new Map(game.robots.map((robot) => [robot, truth(robot).positionMetres]));
      const step = game.world.step.bind(game.world);
      game.world.step = (maxSteps) => {
        const report = step(maxSteps);
        const room = truth(game.robots[0]).place;
        for (const robot of game.robots) if (truth(robot).place === room) noted.set(robot, truth(robot).positionMetres);
        return report;
      };
      playAtRandom(game, turnList, () => {
        for (const [{ id }, position] of noted)
          expect(game.world.observe(0).robot(id).positionMetres).toEqual(position);
      });
    }),
    options,
  );
});

test('whatever a robot has navigated to is in its reach', async () => {
  const house = await household.load('merom/ll', {});
  const supports = open(house).world.observe(0).choices('drone_0', 'place_on_top', 'target');
  fc.assert(
    fc.property(fc.array(fc.tuple(index, fc.constantFrom('arm_0', 'drone_0')), { maxLength: 12 }), (trips) => {
      const { run } = open(house);
      for (const [support, robot] of trips) {
        const target = at(supports, support);
        const carry = ['navigate_to cargo_1', 'grasp cargo_1', `navigate_to ${target}`, `place_on_top ${target}`];
        expect(run('drone_0', ...carry).error).toBeUndefined();
        expect(run(robot, 'navigate_to cargo_1', 'grasp cargo_1', `place_on_top ${target}`).error).toBeUndefined();
      }
    }),
    options,
  );
});

test.each(['timed', 'until'])('a team finishes from any state, with %s waits', async (waits) => {
  await fc.assert(
    fc.asyncProperty(turns, async (turnList) => {
      const game = open(task);
      playAtRandom(game, turnList, () => {});
      // Two crews may race for objects of which one lies on the other. Nothing else makes a lone team fail.
      const isStacked = /: on (cup|crate)/.test(game.told(0));
      const { end, failures } = await play({ ...task, create: () => game.world }, { settings: { waits } });
      expect(end).toBe('completed');
      expect(isStacked ? [] : failures).toEqual([]);
    }),
    options,
  );
});
