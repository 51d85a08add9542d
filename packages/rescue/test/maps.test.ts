import { isInputError } from '@teamgraph/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Region, rescue } from '../src/index.ts';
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
        const direct = (from: string, to: string) =>
          Math.hypot(nodes[from][0] - nodes[to][0], nodes[from][1] - nodes[to][1]);
        const streets = edges.map(([from, to, detour]): Edge => [from, to, detour && direct(from, to) + detour]);
        const file = write(graphml({ ...nodes, far: [-300, 0] }, [['far', '0'], ...streets]), 'graphml');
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

const streetMetres = async (text: string, extension: string) => {
  const { see } = await drive(write(text, extension));
  const links = see().map.city.regions.flatMap((region) => region.links);
  const { regions } = see().map.city;
  const [first, last] = [regions[0], regions.at(-1)] as [Region, Region];
  return {
    walked: links.reduce((sum, { length }) => sum + length * 125, 0),
    flown: Math.hypot(last.x - first.x, last.y - first.y),
  };
};
const street = (from: number[], to: number[], crs: string, length?: number) =>
  graphml({ a: from, b: to }, [['a', 'b', length]], crs);
const feature = (crs: string | undefined, from: number[], to: number[], length?: number) =>
  JSON.stringify({
    ...lines([from, to])[0],
    properties: { length },
    crs: crs && { type: 'name', properties: { name: crs } },
  });
const osm = (body: string) =>
  `<osm version="0.6"><node id="1" lat="60" lon="10"/><node id="2" lat="60" lon="10.0179"/><node id="3" lat="60.1" lon="10"/>${body}</osm>`;
const way = (tag: string, refs: number[], more = '') =>
  `<way ${more}>${refs.map((ref) => `<nd ref="${ref}"/>`).join('')}<tag k="${tag}" v="yes"/></way>`;
const inFeet = [
  [990_000, 200_000],
  [993_281, 200_000],
] as [number[], number[]];
const inDegrees = [
  [10, 60],
  [10.0179, 60],
] as [number[], number[]];
const plain = street([500, 0], [1500, 0], '');

test.each([
  ['degrees of another datum', 'graphml', street(...inDegrees, 'EPSG:7844', 1000)],
  ['degrees, with lengths in degrees', 'graphml', street(...inDegrees, 'EPSG:4326', 0.0179)],
  ['degrees with no crs, and lengths in degrees', 'graphml', street(...inDegrees, '', 0.0179)],
  ['feet by an EPSG code', 'graphml', street(...inFeet, 'epsg:2263')],
  ['feet by a PROJ string', 'graphml', street([0, 0], [3281, 0], '+proj=tmerc +lat_0=40 +lon_0=-74 +units=ft')],
  ['feet, with lengths in feet', 'graphml', street(...inFeet, '+init=epsg:2263', 3281)],
  ['feet by the lengths alone', 'graphml', street(...inFeet, 'my own grid', 1000)],
  ['metres that would fit degrees', 'graphml', graphml({ a: [0, 0], b: [0.1, 0] }, [['a', 'b', 1000]], 'local')],
  ['Web Mercator', 'graphml', street([1_113_195, 8_399_738], [1_115_190, 8_399_738], 'EPSG:3857')],
  ['feet by a URN', 'geojson', feature('urn:ogc:def:crs:EPSG::2263', ...inFeet)],
  ['feet by a URN with a version', 'geojson', feature('urn:ogc:def:crs:EPSG:6.6:2263', ...inFeet)],
  ['feet by a length', 'geojson', feature(undefined, ...inFeet, 1000)],
  ['CRS84', 'geojson', feature('urn:ogc:def:crs:OGC:1.3:CRS84', ...inDegrees)],
  ['a namespace prefix', 'graphml', plain.replace(/<(\/?)(?=[a-z])/g, '<$1g:')],
  [
    'a default for a key',
    'graphml',
    plain.replaceAll('<data key="dy">0</data>', '').replace('"y"/>', '"y" for="node"><default>7</default></key>'),
  ],
  ['OSM XML', 'osm', osm(way('highway', [1, 2]) + way('building', [1, 3]) + way('highway', [2, 3], 'action="delete"'))],
  ['OSM XML that is cut at its edge', 'osm', osm(way('highway', [1, 2, 99, 3]))],
])('a kilometre of street in %s is a kilometre on foot and in the air', async (_name, extension, text) => {
  const { walked, flown } = await streetMetres(text, extension);
  expect(Math.abs(walked - 1000)).toBeLessThan(5);
  expect(Math.abs(flown - 1000)).toBeLessThan(5);
});

test.each([
  ['graphml', street(...inFeet, 'EPSG:999999'), /unit of the coordinates cannot be told/],
  ['geojson', feature('EPSG:4326', ...inFeet), /unit of the coordinates cannot be told/],
  ['graphml', street([500_000, 0], [501_000, 0], 'EPSG:32618', 1), /only 0.0010 of those/],
  ['osm', osm(way('building', [1, 2])), /no streets.*highway tag/],
  ['osm', '<kml/>', /expected <graphml> or <osm>, found <kml>/],
  ['osm.pbf', '', /osmium cat/],
])('refuses %s whose scale or streets cannot be told (%#)', async (extension, text, message) => {
  await expect(rescue.load(write(text, extension), {})).rejects.toThrow(message);
});
