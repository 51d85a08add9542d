import { extname } from 'node:path';
import { findName, InputError, type Path, unknownName } from '@teamgraph/core';
import { regionsIn } from '../city/areas.ts';
import { type City, type Layout, type Location, type Region, regionsAround } from '../city/city.ts';
import { buildGrid } from '../city/grid.ts';
import { divideIntoSectors } from '../city/sectors.ts';
import { readLayers, type Source } from './layers.ts';
import { applyLayer, defaultScenario, type ScenarioSettings } from './settings.ts';

const MAX_EXACT_GROUPS = 1_000_000;
const MAP_EXTENSIONS = ['.graphml', '.geojson', '.osm', '.pbf'];

/** Steps per unit of length. An aerial robot surveys or flies, a ground robot drives, and either may escort. */
export type Paces = Readonly<Record<'survey' | 'fly' | 'drive' | 'escort', number>>;

export interface PlacedGroup {
  readonly at: Region;
  readonly step: number;
  readonly size: number;
  readonly route?: readonly Region[];
}

/** One of a scenario's `checks`, with its places resolved. */
export interface Check {
  readonly rule: ScenarioSettings['checks'][number]['rule'];
  readonly regions: ReadonlySet<Region>;
  readonly count: number;
  /** Whether it binds aerial robots or ground ones; both when left out. */
  readonly flies: boolean | undefined;
  readonly fromStep: number;
  readonly untilStep: number;
}

/** A checked scenario, with its places resolved. It holds the truth, so no agent gets it. */
export interface Scenario {
  readonly settings: ScenarioSettings;
  readonly city: City;
  readonly blocks: ReadonlySet<Region>;
  readonly safeZones: readonly Region[];
  readonly start: Region;
  readonly paces: Paces;
  readonly ignitions: readonly { readonly at: Region; readonly step: number }[];
  readonly placed: readonly PlacedGroup[];
  readonly sectors: readonly (readonly Region[])[];
  readonly checks: readonly Check[];
  readonly files: readonly string[];
  readonly notes: readonly string[];
}

function refuse(source: Source, path: Path, cause: string): InputError {
  const where = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  return new InputError(`${where.slice(1)}: ${cause}`, source.placeOf(path));
}

function safeZonesOf({ safeZone, map }: ScenarioSettings): { location: Location; path: Path }[] {
  if (safeZone === undefined) return [];
  const isPoint =
    map.file && Array.isArray(safeZone) && safeZone.length === 2 && safeZone.every((part) => typeof part === 'number');
  if (isPoint || !Array.isArray(safeZone)) return [{ location: safeZone as Location, path: ['safeZone'] }];
  return safeZone.map((location, index) => ({ location, path: ['safeZone', index] }));
}

async function layOut(source: Source): Promise<Layout> {
  const { map, sensing } = source.settings;
  if (map.grid !== undefined) {
    return buildGrid(map.grid, map.regionMetres, sensing.surveyRegions, source.placeOf(['map', 'grid']));
  }
  if (map.file === undefined)
    throw refuse(source, ['map'], 'missing; draw a grid, or name a GraphML, GeoJSON or OpenStreetMap file');
  const { readStreetMap } = await import('../streets/street-map.ts');
  return readStreetMap(map.file, source.settings, safeZonesOf(source.settings)[0]?.location);
}

function checkNumbers(source: Source): void {
  const { people, team } = source.settings;
  if (people.minSize > people.maxSize)
    throw refuse(source, ['people', 'minSize'], `more than maxSize, ${people.maxSize}`);
  if (team.aerial + team.ground === 0) throw refuse(source, ['team'], 'it has no robots');
  if (!people.exactCount) return;
  if (people.untilStep === 'never' || people.untilStep * people.groupsPerStep > MAX_EXACT_GROUPS) {
    throw refuse(
      source,
      ['people', 'untilStep'],
      `an exact count can be at most ${MAX_EXACT_GROUPS} groups; set exactCount: false`,
    );
  }
}

function pacesOf({ map, stepsPerRegion, metresPerSecond, stepSeconds }: ScenarioSettings): Paces {
  if (map.file === undefined) {
    const { aerial, ground, escort } = stepsPerRegion;
    return { survey: aerial, fly: aerial, drive: ground, escort };
  }
  const paceAt = (speed: number): number => map.regionMetres / speed / stepSeconds;
  const { survey, travel, escort } = metresPerSecond;
  return { survey: paceAt(survey), fly: paceAt(travel), drive: paceAt(travel), escort: paceAt(escort) };
}

function resolveScenario(source: Source, { city, blocks, locate, notes = [] }: Layout): Scenario {
  const { settings } = source;
  const regionAt = (location: Location, path: Path): Region => {
    const name = String(location);
    const found = city.byId.get(findName(name, city.ids) ?? name) ?? locate?.(location);
    if (typeof found === 'object') return found;
    throw refuse(source, path, found ?? unknownName('region', name, city.ids));
  };
  const streetAt = (location: Location, path: Path): Region => {
    const region = regionAt(location, path);
    if (blocks.has(region)) throw refuse(source, path, `${region.id} is a block, which nobody on the ground can reach`);
    return region;
  };
  const isStreet = (region: Region): boolean => !blocks.has(region);

  const zones = safeZonesOf(settings);
  // A bare street map names none, and gets its north-west corner.
  const safeZones =
    zones.length > 0 ? zones.map(({ location, path }) => streetAt(location, path)) : city.regions.slice(0, 1);
  const start = settings.start === undefined ? (safeZones[0] as Region) : streetAt(settings.start, ['start']);
  const connected = new Set(regionsAround([start], isStreet));
  zones.forEach(({ path }, index) => {
    const zone = safeZones[index] as Region;
    if (!connected.has(zone)) throw refuse(source, path, `no street leads to ${zone.id} from the start, ${start.id}`);
    if (connected.size <= new Set(safeZones).size) throw refuse(source, path, `no street leads to ${zone.id}`);
  });
  const cutOff = city.regions.length - blocks.size - connected.size;

  const placed = settings.people.placed.map(({ at, route, ...group }, index): PlacedGroup => {
    const path = ['people', 'placed', index];
    const origin = streetAt(at, [...path, 'at']);
    if (!connected.has(origin))
      throw refuse(source, [...path, 'at'], `no street leads from ${origin.id} to a safe zone`);
    let previous = origin;
    const stops = route?.map((location, stop) => {
      const region = streetAt(location, [...path, 'route', stop]);
      if (!previous.links.some(({ to }) => to === region)) {
        throw refuse(source, [...path, 'route', stop], `${region.id} is not next to ${previous.id}`);
      }
      previous = region;
      return region;
    });
    return { ...group, at: origin, route: stops };
  });
  const ignitions = settings.fire.ignitions.map(({ at, step }, index) => {
    const path = ['fire', 'ignitions', index, 'at'];
    const region = regionAt(at, path);
    if (safeZones.includes(region)) throw refuse(source, path, `${region.id} is a safe zone, which never burns`);
    return { at: region, step };
  });
  const checks = settings.checks.map((check, index): Check => {
    const { rule, robots, fromStep = 0, untilStep = Number.POSITIVE_INFINITY } = check;
    const path = ['checks', index];
    if (untilStep < fromStep) throw refuse(source, [...path, 'untilStep'], `before fromStep, ${fromStep}`);
    const when = { rule, flies: robots && robots === 'aerial', fromStep, untilStep };
    if (check.rule === 'reserve') return { ...when, regions: new Set(), count: check.count };
    const corner = (end: 0 | 1): Region => regionAt(check.area[end], [...path, 'area', end]);
    const regions = new Set(regionsIn(city, [corner(0), corner(1)]));
    if (rule === 'keep-out' && fromStep === 0 && regions.has(start)) {
      throw refuse(source, [...path, 'area'], `the robots start inside it, at ${start.id}; give them until a fromStep`);
    }
    return { ...when, regions, count: 0 };
  });
  return {
    settings,
    city,
    blocks,
    safeZones,
    start,
    paces: pacesOf(settings),
    ignitions,
    placed,
    sectors: divideIntoSectors(city),
    checks,
    files: [...new Set([...source.files, settings.map.file ?? []].flat())],
    notes:
      cutOff > 0
        ? [...notes, `${cutOff} street region(s) are cut off from the safe zone; nobody appears there.`]
        : notes,
  };
}

/** Loads a scenario file, or a street map by itself with the default settings and random fires. */
export async function loadScenario(file: string, builtInFolder: URL): Promise<Scenario> {
  const isBareMap = MAP_EXTENSIONS.includes(extname(file).toLowerCase());
  const source: Source = isBareMap
    ? {
        settings: applyLayer(defaultScenario, { map: { file }, fire: { ignitionsPerStep: 0.004, burnSteps: 300 } }),
        files: [],
        placeOf: () => ({ file }),
      }
    : readLayers(file, builtInFolder);
  if (!isBareMap && source.settings.safeZone === undefined) {
    throw new InputError('safeZone: missing; name the region that people are escorted to', { file });
  }
  checkNumbers(source);
  return resolveScenario(source, await layOut(source));
}
