import { z } from 'zod';
import type { Region } from '../city/city.ts';
import type { Sector } from '../city/sectors.ts';
import type { Report } from './reports.ts';
import type { RegionBelief, RobotPose, SemanticMap } from './semantic-map.ts';

const step = z.int().min(0);
const stepOrNever = step.nullable();
const BLOCK = 1;
const BURNING = 2;
const CONGESTED = 4;
const SEEN = 8;
const SEEN_CLOSELY = 16;
const REPORTED = 32;
const FLAGS = 64;

/** Parts of one map, as plain data for another. Its size is what the radio is charged, so regions are tuples. */
export const mapNewsSchema = z
  .object({
    /** The region's index, its flags, and the steps of `RegionBelief`. */
    regions: z.array(z.tuple([step, step, step, stepOrNever, stepOrNever, stepOrNever])),
    /** A step, then a number for each region checked in it: its index and its flags. Most of the traffic is this. */
    looks: z.array(step),
    reports: z.array(
      z.object({
        id: z.string().regex(/^p\d+$/),
        region: step,
        count: step,
        firstStep: step,
        seenStep: step,
        changedStep: step,
        handovers: step,
        losses: step,
        identities: z.array(z.string()).readonly().optional(),
        missingStep: step.optional(),
        escortedBy: z.string().optional(),
        isClosed: z.boolean().optional(),
      }),
    ),
    /** The sector's name, how many surveys it has had, and when the last was. */
    sectors: z.array(z.tuple([z.string(), step, step])),
    /** The robot, the step, its region's index, the report that it escorts, and whether it is broken. */
    robots: z.array(z.tuple([z.string(), step, step, z.string().nullable(), z.boolean()])),
  })
  .partial();

export type MapNews = z.infer<typeof mapNewsSchema>;

export interface MapParts {
  /** Regions of which only this step's look is news. */
  readonly looks?: readonly Region[];
  readonly regions?: Iterable<Region>;
  readonly reports?: Iterable<Report>;
  readonly sectors?: Iterable<Sector>;
  readonly robots?: Iterable<RobotPose>;
}

function plainReport(report: Report): NonNullable<MapNews['reports']>[number] {
  const { id, region, count, firstStep, seenStep, changedStep, handovers, losses } = report;
  const { identities, missingStep, escortedBy, isClosed } = report;
  return {
    id,
    region: region.index,
    count,
    firstStep,
    seenStep,
    changedStep,
    handovers,
    losses,
    ...(identities && { identities }),
    ...(missingStep !== undefined && { missingStep }),
    ...(escortedBy !== undefined && { escortedBy }),
    ...(isClosed && { isClosed }),
  };
}

function groundFlags({ terrain, burning, congested }: RegionBelief): number {
  return (terrain === 'block' ? BLOCK : 0) | (burning ? BURNING : 0) | (congested ? CONGESTED : 0);
}

function packLook(map: SemanticMap, region: Region): number {
  const belief = map.of(region);
  const ifNow = (when: number | null, flag: number): number => (when === map.step ? flag : 0);
  const lookFlags =
    ifNow(belief.seenStep, SEEN) | ifNow(belief.closeStep, SEEN_CLOSELY) | ifNow(belief.reportStep, REPORTED);
  return region.index * FLAGS + (groundFlags(belief) | lookFlags);
}

function unpackLooks([when = 0, ...looks]: readonly number[]): NonNullable<MapNews['regions']> {
  return looks.map((look) => {
    const stepIf = (flag: number): number | null => (look & flag ? when : null);
    return [Math.floor(look / FLAGS), look % FLAGS, when, stepIf(SEEN), stepIf(SEEN_CLOSELY), stepIf(REPORTED)];
  });
}

/** What the map knows of these parts. */
export function newsOf(map: SemanticMap, parts: MapParts): MapNews {
  const { looks = [], regions = [], reports = [], sectors = [], robots = [] } = parts;
  const news: MapNews = {};
  const add = <Key extends keyof MapNews>(key: Key, item: NonNullable<MapNews[Key]>[number]): void => {
    news[key] ??= [];
    (news[key] as unknown[]).push(item);
  };
  if (looks.length > 0) news.looks = [map.step, ...looks.map((region) => packLook(map, region))];
  for (const region of regions) {
    const belief = map.of(region);
    const { groundStep, seenStep, closeStep, reportStep } = belief;
    if (groundStep !== null)
      add('regions', [region.index, groundFlags(belief), groundStep, seenStep, closeStep, reportStep]);
  }
  for (const report of reports) add('reports', plainReport(report));
  for (const { name, surveys, surveyedStep } of sectors) {
    if (surveyedStep !== null) add('sectors', [name, surveys, surveyedStep]);
  }
  for (const { id, heardStep = map.step, at, escorting = null, broken } of robots) {
    add('robots', [id, heardStep, at.index, escorting, broken]);
  }
  return news;
}

function later(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.max(a, b);
}

function mergeRegion(map: SemanticMap, entry: NonNullable<MapNews['regions']>[number]): boolean {
  const [index, flags, groundStep, seenStep, closeStep, reportStep] = entry;
  const region = map.city.regions[index];
  if (!region) return false;
  const ours = map.of(region);
  const isNewer = groundStep > (ours.groundStep ?? -1);
  const merged: RegionBelief = {
    terrain: isNewer ? (flags & BLOCK ? 'block' : 'street') : ours.terrain,
    burning: isNewer ? (flags & BURNING) > 0 : ours.burning,
    congested: isNewer ? (flags & CONGESTED) > 0 : ours.congested,
    groundStep: later(groundStep, ours.groundStep),
    seenStep: later(seenStep, ours.seenStep),
    closeStep: later(closeStep, ours.closeStep),
    reportStep: later(reportStep, ours.reportStep),
  };
  const isNews = isNewer || (['seenStep', 'closeStep', 'reportStep'] as const).some((key) => merged[key] !== ours[key]);
  if (isNews) map.set(region, merged);
  return isNews;
}

function mergeReport(map: SemanticMap, theirs: NonNullable<MapNews['reports']>[number]): boolean {
  const region = map.city.regions[theirs.region];
  const escort = map.robots.get(map.reports.get(theirs.id)?.escortedBy ?? '');
  // Nobody knows better than the robot that has the people with it.
  if (!region || (escort && escort.heardStep === undefined)) return false;
  return map.reports.merge({ ...theirs, region });
}

function mergeSector(
  map: SemanticMap,
  [name, surveys, surveyedStep]: NonNullable<MapNews['sectors']>[number],
): boolean {
  const sector = map.sectors[Number(name.slice(1))];
  if (!sector || (surveys <= sector.surveys && surveyedStep <= (sector.surveyedStep ?? -1))) return false;
  sector.surveys = Math.max(sector.surveys, surveys);
  sector.surveyedStep = later(sector.surveyedStep, surveyedStep);
  return true;
}

function mergeRobot(map: SemanticMap, entry: NonNullable<MapNews['robots']>[number]): boolean {
  const [id, heardStep, index, escorting, broken] = entry;
  const [pose, at] = [map.robots.get(id), map.city.regions[index]];
  if (!at || pose?.heardStep === undefined || heardStep <= pose.heardStep) return false;
  Object.assign(pose, { heardStep, at, escorting: escorting ?? undefined, broken });
  return true;
}

/** Takes in another map's news, in whatever order it comes. Says whether the map learnt anything. */
export function mergeNews(map: SemanticMap, news: MapNews): boolean {
  const { regions = [], looks = [], reports = [], sectors = [], robots = [] } = news;
  const isNews = [
    ...[...regions, ...unpackLooks(looks)].map((entry) => mergeRegion(map, entry)),
    ...reports.map((entry) => mergeReport(map, entry)),
    ...sectors.map((entry) => mergeSector(map, entry)),
    ...robots.map((entry) => mergeRobot(map, entry)),
  ].includes(true);
  if (!isNews) return false;
  // One team may have looked closely, and found nobody, after the other's sighting.
  for (const { region, seenStep, escortedBy } of map.reports.all()) {
    const { closeStep, reportStep } = map.of(region);
    if (escortedBy === undefined && closeStep !== null && closeStep > Math.max(seenStep, reportStep ?? 0)) {
      map.reports.clear(region, closeStep, true);
    }
  }
  return true;
}
