import { type Fact, JOB_FACT, type Json } from '@teamgraph/core';
import type { Sector } from '../city/sectors.ts';
import { escortJobId } from './jobs.ts';
import { type MapNews, mapNewsSchema, mergeNews, newsOf } from './map-news.ts';
import type { Report } from './reports.ts';
import type { SemanticMap } from './semantic-map.ts';

const KINDS = ['sector', 'people'];

function fact(kind: string, subject: string, step: number, news: MapNews, text: string): Fact {
  return { kind, subject, step, value: news as Json, text };
}

function peopleFact(map: SemanticMap, report: Report): Fact {
  const { id, count, region, isClosed, escortedBy, missingStep, changedStep } = report;
  const state = escortedBy ? `, with ${escortedBy}` : missingStep === undefined ? '' : ', since missing';
  const text = isClosed ? `${id} is off the map` : `${id}: ${count} at ${region.id}${state}`;
  return fact('people', id, changedStep, newsOf(map, { reports: [report] }), text);
}

/** Teams see different parts of a sector, so one's fact must not replace another's: each has a subject of its own. */
function sectorFacts(map: SemanticMap, sector: Sector, team: number): Fact[] {
  const { name, regions } = sector;
  const news = newsOf(map, { regions, sectors: [sector] });
  if (!news.regions) return [];
  const step = Math.max(sector.surveyedStep ?? 0, ...news.regions.map(([, , groundStep]) => groundStep));
  const burning = regions.filter((region) => map.of(region).burning).map(({ id }) => id);
  const text = `${news.regions.length} of the ${regions.length} regions of ${name} seen`;
  return [
    fact(
      'sector',
      `${name}/${team}`,
      step,
      news,
      burning.length > 0 ? `${text}; burning: ${burning.join(', ')}` : text,
    ),
  ];
}

/** All that a team's own map has learnt, as facts that a message, a post or a task can carry. */
export function factsOf(map: SemanticMap, team: number): Fact[] {
  return [
    ...[...map.reports.all(), ...map.reports.closed()].map((report) => peopleFact(map, report)),
    ...map.sectors.flatMap((sector) => sectorFacts(map, sector, team)),
  ];
}

const readFacts = new WeakMap<Fact, MapNews | undefined>();

/** One fact reaches many teams, and is checked once. */
function newsIn(told: Fact): MapNews | undefined {
  if (KINDS.includes(told.kind) && !readFacts.has(told)) readFacts.set(told, mapNewsSchema.safeParse(told.value).data);
  return readFacts.get(told);
}

/** Says whether the fact was news. One that this world cannot read is not. */
export function learnFact(map: SemanticMap, told: Fact): boolean {
  if (told.kind === JOB_FACT) {
    const report = map.reports.all().find((open) => escortJobId(open) === told.subject);
    if (report && told.value === 'done') map.reports.drop(report);
    return report?.isClosed === true;
  }
  const news = newsIn(told);
  return news !== undefined && mergeNews(map, news);
}
