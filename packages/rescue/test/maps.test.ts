import { isInputError } from '@teamgraph/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rescue } from '../src/index.ts';
import { drive, write } from './helpers.ts';

type Edge = [from: string, to: string, length?: number, geometry?: string];

function graphml(nodes: Record<string, number[]>, edges: Edge[], crs = 'epsg:32618') {
  const keys = ['x', 'y', 'length', 'geometry', 'crs'].map((name) => `<key id="d${name}" attr.name="${name}"/>`);
  const data = (key: string, value: unknown) => (value === undefined ? '' : `<data key="d${key}">${value}</data>`);
  return [
    '<?xml version="1.0"?>',
    '<graphml>',
    ...keys,
    `<graph edgedefault="directed">${data('crs', crs)}`,
    ...Object.entries(nodes).map(([id, [x, y]]) => `<node id="${id}">${data('x', x)}${data('y', y)}</node>`),
    ...edges.map(
      ([from, to, length, shape]) =>
        `<edge source="${from}" target="${to}">${data('length', length)}${data('geometry', shape)}</edge>`,
    ),
    '</graph></graphml>',
  ].join('\n');
}

const lines = (...coordinates: number[][][]) =>
  coordinates.map((line) => ({ type: 'Feature', geometry: { type: 'LineString', coordinates: line } }));
const collection = (features: object[]) => JSON.stringify({ type: 'FeatureCollection', features });
const scenarioOn = (file: string, more: object) =>
  write({ map: { file }, congestion: { regions: 0 }, people: { groupsPerStep: 0 }, ...more });
const ends = { a: [0, 0], b: [2900, 0] };
const straight = graphml(ends, [['a', 'b']]);

/** Steps for a ground robot from the safe zone to the region farthest to the south-east. */
async function crossing(file: string, safeZone: unknown = 'a') {
  const { act, see } = await drive(scenarioOn(file, { safeZone }));
  return (await act('g1', { do: 'go_to', region: see().places.ids.at(-1) as string })).steps;
}

test.each([
  ['projected', straight, 10],
  [
    'in both directions',
    graphml(ends, [
      ['a', 'b'],
      ['b', 'a'],
    ]),
    10,
  ],
  ['against its direction', graphml(ends, [['b', 'a']]), 10],
  ['with a stated length', graphml(ends, [['a', 'b', 5800]]), 20],
  ['with a bend', graphml(ends, [['a', 'b', undefined, 'LINESTRING (2900 0, 2900 1450, 0 1450, 0 0)']]), 20],
  [
    'beside a longer street',
    graphml(ends, [
      ['a', 'b', 9000],
      ['a', 'b', 2900],
    ]),
    10,
  ],
  [
    'with self-loops',
    graphml(ends, [
      ['a', 'b'],
      ['b', 'b', 0],
      ['a', 'a', 300, 'LINESTRING (0 0, 0 100, -50 50, 0 0)'],
    ]),
    10,
  ],
  ['in longitude and latitude', graphml({ a: [10, 60], b: [10.0519, 60] }, [['a', 'b']], 'epsg:4326'), 10],
  ['after a stray node', graphml({ c: [0, 0], a: [10, 60], b: [10.0519, 60] }, [['a', 'b']], 'epsg:4326'), 10],
  ['with a BOM, CRLF, tabs and blank lines', `\uFEFF\r\n${straight.replaceAll('\n', '\r\n\r\n\t')}`, 10],
])('a street %s takes its real length at 2.9 m/s', async (_name, text, steps) => {
  expect(await crossing(write(text, 'graphml'))).toBe(steps);
});

test('GeoJSON lines join at shared points; the rest is reported', async () => {
  const point = { type: 'Feature', geometry: { type: 'Point', coordinates: [10, 60] } };
  const streets = lines(
    [
      [10, 60],
      [10.02, 60],
    ],
    [
      [10.0519, 60, 12],
      [10.02, 60, 15],
    ],
    [
      [11, 60],
      [11.001, 60],
    ],
  );
  const file = write(collection([point, ...streets, { type: 'Feature', geometry: null }]), 'geojson');
  expect(await crossing(file, [10, 60])).toBe(10);
  expect((await rescue.load(file, {})).notes).toEqual([
    'Left out features that are not lines: 1 Point, 1 empty.',
    'The streets form 2 separate parts. Only the longest is used: 2.9 km of 3.0 km.',
  ]);
  expect(await crossing(file, [11, 60])).toBe(1);
  await expect(rescue.load(scenarioOn(file, { safeZone: [60, 10] }), {})).rejects.toThrow(/longitude, latitude/);
});

test('a robot senses along the way within one step, to its real range', async () => {
  const placed = [200, 500, 600].map((x) => ({ at: [x, 0], step: 0, size: 1 }));
  const { world, step, see } = await drive(
    scenarioOn(write(straight, 'graphml'), {
      safeZone: 'a',
      sensing: { missChance: 0 },
      people: { groupsPerStep: 0, placed },
    }),
  );
  world.start('air', { do: 'explore', regions: ['n29'] });
  await step();
  expect(
    see()
      .map.reports.all()
      .map(({ region }) => Math.round(region.x)),
  ).toEqual([200, 500]);
});

test.each([
  ['graphml', straight.replace('target="b"', 'target="c"'), /:11: an edge ends at "c", which is not a node/],
  ['graphml', straight.replace('2900', 'east'), /:10: x of node "b" is "east", not a number/],
  ['graphml', straight.slice(0, -5), /not well-formed XML/],
  ['graphml', `<graphml>${'<a>'.repeat(100_000)}`, /nested more than 64 deep/],
  ['graphml', graphml({ a: [0, 0], b: [1e12, 0] }, [['a', 'b']]), /more than 250000 regions/],
  ['geojson', collection([{ type: 'Featur' }]), /features\[0\]: type: .*did you mean "Feature"/],
  [
    'geojson',
    collection(
      lines([
        [37.7, -122.4],
        [37.8, -122.4],
      ]),
    ),
    /longitude first/,
  ],
  ['geojson', collection([]), /no streets/],
  ['geojson', collection(lines([[1, 2], [3]])), /features\[0\].geometry.coordinates: \[1\]: expected at least 2/],
  ['geojson', '{\n"type": oops', /not valid JSON/],
  ['geojson', `${'{"type":"Feature","geometry":'.repeat(100)}null${'}'.repeat(100)}`, /nested more than 16 deep/],
])('refuses bad %s (%#)', async (extension, text, message) => {
  await expect(rescue.load(write(text, extension), {})).rejects.toThrow(message);
});

test('any street graph can be driven from end to end', async () => {
  const node = fc.nat(7).map(String);
  const points = fc.array(fc.tuple(fc.nat(6), fc.nat(6)), { minLength: 8, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(
      points,
      fc.array(fc.tuple(node, node, fc.option(fc.nat(900), { nil: undefined })), { maxLength: 14 }),
      async (at, edges) => {
        const nodes = Object.fromEntries(at.map(([x, y], id) => [id, [x * 90, y * 90]]));
        const file = write(graphml({ ...nodes, far: [-300, 0] }, [['far', '0'], ...edges]), 'graphml');
        const { act, see } = await drive(scenarioOn(file, { safeZone: 'far' }));
        for (const region of see().places.ids.slice(-3)) {
          for (const robot of ['g1', 'air']) expect((await act(robot, { do: 'go_to', region })).error).toBeUndefined();
        }
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test.each([
  ['graphml', graphml(ends, [['a', 'b', 3000, 'LINESTRING (0 0, 9 9, 2900 0)']])],
  [
    'geojson',
    collection(
      lines(
        [
          [10, 60],
          [10.02, 60],
        ],
        [
          [10.02, 60],
          [10.02, 60.01],
        ],
      ),
    ),
  ],
])('damaged %s loads or is refused with a reason', async (extension, text) => {
  const damage = fc.tuple(
    fc.nat(text.length),
    fc.nat(6),
    fc.constantFrom('', '<', '"', '-', '0', 'e9', 'e999', '[', ',', '&'),
  );
  await fc.assert(
    fc.asyncProperty(damage, async ([at, cut, inserted]) => {
      const file = write(text.slice(0, at) + inserted + text.slice(at + cut), extension);
      await Promise.resolve(rescue.load(file, {})).catch((error) =>
        expect(isInputError(error), error.stack).toBe(true),
      );
    }),
    { seed: 1, numRuns: 120 },
  );
});

test('lengths that show the coordinates to be in another unit are reported', async () => {
  const notesOn = async (length: number) =>
    (await rescue.load(write(graphml(ends, [['a', 'b', length]], 'epsg:2263'), 'graphml'), {})).notes;
  expect(await notesOn(884)).toEqual([expect.stringContaining('only 0.30 of those')]);
  expect(await notesOn(2890)).toEqual([]);
});
