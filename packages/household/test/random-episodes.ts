import { builtInPatterns } from '@teamgraph/patterns';
import fc from 'fast-check';
import { defineHouseholdTask, generateTask, household } from '../src/index.ts';
import { play } from './harness.ts';

const generated = fc
  .record({
    routes: fc.integer({ min: 1, max: 5 }),
    layers: fc.integer({ min: 1, max: 4 }),
    heavyShare: fc.constantFrom(0, 0.5, 1),
    arrivals: fc.constantFrom(0, 0.5),
    hidden: fc.constantFrom(0, 0.5),
    seed: fc.nat(1000),
  })
  .map(({ routes, layers, heavyShare, ...rest }) => {
    const nodes = routes * layers;
    const C = (1 + Math.round(heavyShare * nodes) / nodes) / 3;
    return generateTask({ nodes, P: routes, C, robots: 15, ...rest });
  });

const metres = (min, max) => fc.integer({ min: min * 100, max: max * 100 }).map((centimetres) => centimetres / 100);
const PIECES = ['desk', 'shelf', 'bench', 'chest'];
const piece = fc.record({
  at: fc.tuple(metres(1, 15), metres(1, 6)),
  size: fc.tuple(metres(0.5, 1.5), metres(0.5, 1)),
});
const route = fc.record({
  weight: fc.constantFrom('light', 'heavy'),
  place: fc.oneof(fc.record({ at: fc.tuple(metres(1, 15), metres(1, 6)) }), fc.constant({ on: 'chest' })),
  stops: fc.shuffledSubarray(PIECES.slice(0, 3), { minLength: 1, maxLength: 2 }),
  releaseStep: fc.constantFrom(0, 0, 40),
});

/** One or two short routes in two rooms. The bound comes within a step or two of these, so a slip in it shows. */
const small = fc
  .record({
    furniture: fc.record(Object.fromEntries(PIECES.map((name) => [name, piece]))),
    starts: fc.array(fc.tuple(metres(1, 15), metres(1, 6)), { minLength: 1, maxLength: 3 }),
    routes: fc.array(route, { minLength: 1, maxLength: 2 }),
  })
  .map(({ furniture, starts, routes }) => ({
    scene: { rooms: { west: { x: [0, 8], y: [0, 7] }, east: { x: [8, 16], y: [0, 7] } }, furniture, starts },
    objects: Object.fromEntries(routes.map(({ weight, place }, index) => [`cargo_${index}`, { weight, ...place }])),
    nodes: routes.flatMap(({ stops, releaseStep }, index) =>
      stops.map((stop, leg) => ({
        id: `n${index}_${leg}`,
        goal: `(ontop cargo_${index} ${stop})`,
        after: leg > 0 ? [`n${index}_${leg - 1}`] : [],
        releaseStep,
      })),
    ),
  }));

export const tasks = { builtIn: fc.constantFrom(...household.tasks), generated, small };

export const conditions = fc.record({
  pattern: fc.oneof(fc.constantFrom(...builtInPatterns.map(({ name }) => name)), fc.constantFrom('scheduler', 'lease')),
  robots: fc.constantFrom(3, 6, 9, 15),
  seed: fc.nat(1000),
  settings: fc.record(
    {
      teams: fc.constantFrom('by-type', 'single'),
      knowledge: fc.constant('local'),
      varyLayout: fc.constant(true),
      robotMetresPerSecond: fc.constantFrom(0.5, 4),
      handActionSeconds: fc.constant(2),
      brokenRobot: fc.constant('random'),
      breakStep: fc.nat(100),
    },
    { requiredKeys: [] },
  ),
});

/** The metrics of the episode, if it completes. */
export async function completedMetrics(task, { pattern, ...options }) {
  const loaded = typeof task === 'string' ? task : defineHouseholdTask(task);
  const { end, metrics } = await play(loaded, {
    ...options,
    pattern: builtInPatterns.find(({ name }) => name === pattern),
  });
  return end === 'completed' ? metrics : undefined;
}
