import { InputError, unknownName } from '@teamgraph/core';
import { readTextFile } from '@teamgraph/core/files';
import { MultiUndirectedGraph } from 'graphology';
import KDBush from 'kdbush';
import {
  createCity,
  createRegion,
  type Layout,
  type Link,
  type Location,
  lowest,
  MAX_REGIONS,
  type Region,
} from '../city/city.ts';
import type { ScenarioSettings } from '../scenario/settings.ts';
import { readGeojson } from './geojson.ts';
import { readGraphml } from './graphml.ts';
import type { Network, Point } from './network.ts';
import { readOsm } from './osm.ts';
import { cutPoints, distance, joinIntoWays, type StreetGraph, shapeLength, type Way } from './resample.ts';
import { type Scale, scaleOf } from './scale.ts';
import { parseXml } from './xml.ts';

const MAX_MAP_BYTES = 256 * 2 ** 20;
/** Regions lie at most this far apart along a street: twice the paper's close range. */
const SPACING_METRES = 100;
/** Aerial robots may cut across to any region this near. */
const SHORTCUT_METRES = 150;
/** A point farther than this from every street is a mistake, such as latitude before longitude. */
const MAX_SNAP_METRES = 1000;
/** Bounds the work on a map whose coordinates are in the wrong unit, where everything sees everything. */
const MAX_REGIONS_IN_RANGE = 2000;

function readNetwork(file: string): Network {
  if (/\.pbf$/i.test(file))
    throw new InputError('PBF is not read; convert it with `osmium cat FILE -o map.osm`', { file });
  const text = readTextFile(file, MAX_MAP_BYTES);
  if (/\.(geo)?json$/i.test(file)) return readGeojson(text, file);
  const root = parseXml(text, file);
  if (root.name === 'graphml') return readGraphml(root, file);
  if (root.name === 'osm') return readOsm(root, file);
  throw new InputError(`expected <graphml> or <osm>, found <${root.name}>`, { file, line: root.line });
}

function toGraph({ nodes, streets }: Network, { project, lengthMetres: unitMetres }: Scale): StreetGraph {
  const graph: StreetGraph = new MultiUndirectedGraph();
  for (const [id, point] of nodes) graph.addNode(id, { point: project(point) });
  for (const { from, to, shape: given, length: stated } of streets) {
    const [start, end] = [graph.getNodeAttribute(from, 'point'), graph.getNodeAttribute(to, 'point')];
    const bends = given?.map(project) ?? [];
    if (bends[0] && distance(bends[0], end) < distance(bends[0], start)) bends.reverse();
    const shape = [start, ...bends, end];
    const lengthMetres = stated === undefined ? shapeLength(shape) : stated * unitMetres;
    // A directed file lists a two-way street twice; a parallel street of another length is kept.
    const isRepeat = graph
      .edges(from, to)
      .some((edge) => Math.abs(graph.getEdgeAttribute(edge, 'lengthMetres') - lengthMetres) < 1);
    if (!isRepeat && (from !== to || shapeLength(shape) > 0))
      graph.addEdgeWithKey(`e${graph.size}`, from, to, { from, shape, lengthMetres });
  }
  return graph;
}

/** The nodes of each connected part that has a street. */
function partsOf(graph: StreetGraph): string[][] {
  const seen = new Set<string>();
  return graph.nodes().flatMap((first) => {
    if (seen.has(first) || graph.degree(first) === 0) return [];
    const part = new Set([first]);
    for (const node of part) {
      seen.add(node);
      for (const neighbour of graph.neighbors(node)) part.add(neighbour);
    }
    return [[...part]];
  });
}

function addLink(links: Link[], to: Region, length: number): void {
  const known = links.findIndex((link) => link.to === to);
  if (known < 0) links.push({ to, length });
  else if (length < (links[known] as Link).length) links[known] = { to, length };
}

/** A region at each junction, and more along the streets; numbered from the north-west corner. */
function layRegions(graph: StreetGraph, ways: readonly Way[], regionMetres: number): Region[] {
  const stops = ways.map(({ from, to, shape, lengthMetres }) => [
    graph.getNodeAttribute(from, 'point'),
    ...cutPoints(shape, Math.max(from === to ? 3 : 1, Math.ceil(lengthMetres / SPACING_METRES))),
    graph.getNodeAttribute(to, 'point'),
  ]);
  const points = [...new Set(stops.flat())].sort((a, b) => a[0] - a[1] - (b[0] - b[1]));
  const regions = new Map(points.map((point, index) => [point, createRegion(index, `n${index}`, ...point)]));
  stops.forEach((along, way) => {
    const pieceMetres = (ways[way] as Way).lengthMetres / (along.length - 1);
    along.slice(1).forEach((point, index) => {
      const previous = along[index] as Point;
      const [a, b] = [regions.get(previous), regions.get(point)] as [Region, Region];
      const length = Math.max(1, pieceMetres) / regionMetres;
      addLink(a.links, b, length);
      addLink(b.links, a, length);
    });
  });
  return [...regions.values()];
}

function addViewsAndShortcuts(regions: readonly Region[], { sensing, map }: ScenarioSettings, file: string): void {
  const index = new KDBush(regions.length);
  for (const { x, y } of regions) index.add(x, y);
  index.finish();
  const rangeMetres = Math.max(sensing.surveyMetres, sensing.closeMetres, SHORTCUT_METRES);
  for (const region of regions) {
    const inRange = index.within(region.x, region.y, rangeMetres).sort((a, b) => a - b);
    if (inRange.length > MAX_REGIONS_IN_RANGE) {
      throw new InputError(
        `more than ${MAX_REGIONS_IN_RANGE} junctions lie within ${rangeMetres} m; are the coordinates in metres or degrees?`,
        { file },
      );
    }
    const metresTo = ({ x, y }: Region): number => distance([region.x, region.y], [x, y]);
    const flyTo = (to: Region): void => addLink(region.airLinks, to, Math.max(1, metresTo(to)) / map.regionMetres);
    for (const { to } of region.links) flyTo(to);
    for (const other of inRange.map((found) => regions[found] as Region)) {
      const metres = metresTo(other);
      if (metres <= sensing.surveyMetres) region.surveyView.push(other);
      if (metres <= sensing.closeMetres) region.closeView.push(other);
      if (metres <= SHORTCUT_METRES && other !== region) flyTo(other);
    }
  }
}

/** Reads GraphML, GeoJSON or OpenStreetMap XML. Of several parts it keeps the one with the safe zone, or else the longest. */
export function readStreetMap(file: string, settings: ScenarioSettings, safeZone: Location | undefined): Layout {
  const network = readNetwork(file);
  const scale = scaleOf(network, file);
  const graph = toGraph(network, scale);
  const pointOf = (location: Location): Point | undefined => {
    const point = Array.isArray(location) ? location : network.nodes.get(String(location));
    return point && scale.project(point);
  };
  const parts = partsOf(graph).map((nodes) => {
    const ways = joinIntoWays(graph, nodes);
    return { nodes, ways, metres: ways.reduce((sum, way) => sum + way.lengthMetres, 0) };
  });
  const anchor = safeZone === undefined ? undefined : pointOf(safeZone);
  const kept = lowest(parts, ({ nodes, metres }) =>
    anchor
      ? nodes.reduce(
          (least, node) => Math.min(least, distance(anchor, graph.getNodeAttribute(node, 'point'))),
          Number.MAX_VALUE,
        )
      : -metres,
  );
  if (!kept) throw new InputError(['the map has no streets.', ...network.notes].join(' '), { file });
  if (!(kept.metres / SPACING_METRES + kept.ways.length <= MAX_REGIONS)) {
    throw new InputError(
      `${Math.round(kept.metres / 1000)} km of streets would make more than ${MAX_REGIONS} regions`,
      { file },
    );
  }

  const regions = layRegions(graph, kept.ways, settings.map.regionMetres);
  addViewsAndShortcuts(regions, settings, file);
  const city = createCity('streets', regions, settings.map.regionMetres);
  const notes = [...network.notes, ...scale.notes];
  if (parts.length > 1) {
    const km = (metres: number): string => `${(metres / 1000).toFixed(1)} km`;
    const total = parts.reduce((sum, part) => sum + part.metres, 0);
    notes.push(
      `The streets form ${parts.length} separate parts. Only the ${anchor ? 'one with the safe zone' : 'longest'} is used: ${km(kept.metres)} of ${km(total)}.`,
    );
  }
  return {
    city,
    blocks: new Set(),
    notes,
    locate(location) {
      const point = pointOf(location);
      if (!point) return unknownName('region or node', String(location), [...city.ids, ...network.nodes.keys()]);
      const metresTo = ({ x, y }: Region): number => distance(point, [x, y]);
      const nearest = lowest(regions, metresTo);
      const isNode = !Array.isArray(location);
      if (isNode && !kept.nodes.includes(String(location)))
        return `no street leads from node ${location} to the safe zone`;
      if (nearest && metresTo(nearest) <= MAX_SNAP_METRES) return nearest;
      return `[${location}] is more than ${MAX_SNAP_METRES} m from any street; write [${scale.isLonLat ? 'longitude, latitude' : 'x, y'}] as the map does`;
    },
  };
}
