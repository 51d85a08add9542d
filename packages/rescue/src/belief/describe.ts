import type { RobotId, Section } from '@teamgraph/core';
import { formatArea } from '../city/areas.ts';
import { lowest, type Region } from '../city/city.ts';
import type { Report } from './reports.ts';
import type { SemanticMap } from './semantic-map.ts';

/** Past these sizes the drawing, and the rest of a list, are left out, so that a prompt stays bounded. */
const MAX_DRAWN_REGIONS = 1600;
const MAX_LISTED = 60;

function bounded(items: readonly string[], separator: string): string {
  const rest = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return [...items.slice(0, MAX_LISTED), ...rest].join(separator) || 'none';
}

const COMPASS = [
  ['north-west', 'north', 'north-east'],
  ['west', 'centre', 'east'],
  ['south-west', 'south', 'south-east'],
];

/** The ids of a street map say little of where they lie, so the region nearest to each point of the compass is named. */
function landmarks(regions: readonly Region[]): string {
  const edge = (score: (region: Region) => number): Region => lowest(regions, score) as Region;
  const [west, east] = [edge(({ x }) => x).x, edge(({ x }) => -x).x];
  const [south, north] = [edge(({ y }) => y).y, edge(({ y }) => -y).y];
  const named = COMPASS.flatMap((names, row) =>
    names.map((name, column) => {
      const [atX, atY] = [west + ((east - west) * column) / 2, north - ((north - south) * row) / 2];
      const { id, x, y } = edge((region) => Math.hypot(region.x - atX, region.y - atY));
      return `${name} ${id} (${Math.round(x)}, ${Math.round(y)})`;
    }),
  );
  return `Positions are metres east and north. Nearest to the ${named.join(', ')}.`;
}

function describeKeepOuts({ robots }: SemanticMap, ownRobots: ReadonlySet<RobotId>): string[] {
  const byAreas = new Map<string, RobotId[]>();
  for (const id of ownRobots) {
    const areas = robots.get(id)?.keepOut?.areas.map(formatArea).join(', ');
    if (areas) byAreas.set(areas, [...(byAreas.get(areas) ?? []), id]);
  }
  return Array.from(byAreas, ([areas, ids]) => `Keeping out of ${areas}: ${bounded(ids, ', ')}`);
}

function draw(map: SemanticMap): string[] {
  const { regions, kind } = map.city;
  const range = `${regions.length} regions, ${regions[0]?.id} to ${regions.at(-1)?.id}`;
  if (kind === 'streets')
    return [`${range}: points along the streets, numbered from the north-west.`, landmarks(regions)];
  const compass = `${range} (row, column). Rows run from north to south, and columns from west to east.`;
  if (regions.length > MAX_DRAWN_REGIONS) return [compass];
  const marks = { street: '.', block: '#', unknown: '?' };
  const cells = regions.map(
    (region, index) => (index > 0 && region.y !== regions[index - 1]?.y ? '\n' : '') + marks[map.of(region).terrain],
  );
  return [`${compass} Street ".", block "#", not known "?":`, cells.join('')];
}

function describeReport(report: Report, step: number): string {
  const { id, count, region, identities, escortedBy, missingStep, seenStep, perhaps } = report;
  const who = `${id}: ${count} at ${region.id}${identities ? ` (group ${identities.join(', ')})` : ''}`;
  if (escortedBy) return `${who}, with ${escortedBy}`;
  const seen = `${who}, seen ${step - seenStep} steps ago`;
  if (missingStep === undefined) return seen;
  return `${seen}, but the region has since read clear${perhaps ? `; may be ${perhaps}` : ''}`;
}

/** The semantic map in words. It leaves out when regions were last seen, which a pattern may choose to show. */
export function describeMap(map: SemanticMap, ownRobots: ReadonlySet<RobotId>): Section[] {
  const where = (holds: (region: Region) => boolean): string =>
    bounded(
      map.city.regions.filter(holds).map(({ id }) => id),
      ', ',
    );
  const lines = [
    ...draw(map),
    `Safe zone: ${bounded(
      map.safeZones.map(({ id }) => id),
      ', ',
    )}`,
    `Burning: ${where((region) => map.of(region).burning)}`,
    `Congested: ${where((region) => map.of(region).congested)}`,
    ...describeKeepOuts(map, ownRobots),
  ];
  const reports = map.reports.all().map((report) => describeReport(report, map.step));
  return [
    { title: 'Map', text: lines.join('\n') },
    { title: 'Reports of people', text: bounded(reports, '\n') },
  ];
}
