import type { Section } from '@teamgraph/core';
import type { Region } from '../city/city.ts';
import type { Report } from './reports.ts';
import type { SemanticMap } from './semantic-map.ts';

/** Past these sizes the drawing, and the rest of a list, are left out, so that a prompt stays bounded. */
const MAX_DRAWN_REGIONS = 1600;
const MAX_LISTED = 60;

function bounded(items: readonly string[], separator: string): string {
  const rest = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return [...items.slice(0, MAX_LISTED), ...rest].join(separator) || 'none';
}

function draw(map: SemanticMap): string[] {
  const { regions, kind } = map.city;
  const range = `${regions.length} regions, ${regions[0]?.id} to ${regions.at(-1)?.id}`;
  if (kind === 'streets') return [`${range}: points along the streets, numbered from the north-west.`];
  if (regions.length > MAX_DRAWN_REGIONS) return [`${range} (row, column).`];
  const marks = { street: '.', block: '#', unknown: '?' };
  const cells = regions.map(
    (region, index) => (index > 0 && region.y !== regions[index - 1]?.y ? '\n' : '') + marks[map.of(region).terrain],
  );
  return [`${range} (row, column). Street ".", block "#", not known "?":`, cells.join('')];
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
export function describeMap(map: SemanticMap): Section[] {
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
  ];
  const reports = map.reports.all().map((report) => describeReport(report, map.step));
  return [
    { title: 'Map', text: lines.join('\n') },
    { title: 'Reports of people', text: bounded(reports, '\n') },
  ];
}
