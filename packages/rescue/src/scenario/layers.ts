import { dirname, extname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findName, InputError, type Path, type Place, unknownName } from '@teamgraph/core';
import { readDataFile } from '@teamgraph/core/files';
import { applyLayer, defaultScenario, layerSchema, type ScenarioSettings } from './settings.ts';

export const SCENARIOS = [
  'downtown',
  'downtown-b',
  'downtown-narrow',
  'downtown-endless',
  'downtown-priority',
  'downtown-keep-out',
  'downtown-reserve',
  'downtown-watch',
  'downtown-new-orders',
] as const;
const MAX_LAYERS = 16;
/** The settings that only one kind of map reads. */
const ONLY_FOR = {
  grids: [['stepsPerRegion'], ['sensing', 'surveyRegions'], ['map', 'streetsKnown']],
  'street maps': [['metresPerSecond'], ['sensing', 'surveyMetres'], ['sensing', 'closeMetres']],
};

export interface Source {
  readonly settings: ScenarioSettings;
  readonly files: readonly string[];
  /** Where a setting stands, in whichever file gave it. */
  placeOf(path: Path): Place;
}

/** The file of a built-in scenario in `builtInFolder`, or the given file. */
export function findScenario(name: string, builtInFolder: URL, place?: Place): string {
  const builtIn = findName(name, SCENARIOS);
  if (builtIn) return fileURLToPath(new URL(`${builtIn}.yaml`, builtInFolder));
  if (!extname(name)) throw new InputError(unknownName('rescue scenario', name, SCENARIOS), place);
  return place?.file ? resolve(dirname(place.file), name) : name;
}

/** Reads a scenario file and those that it extends. */
export function readLayers(file: string, builtInFolder: URL, extenders: readonly string[] = []): Source {
  const { value: layer, placeOf } = readDataFile(file, layerSchema);
  if (layer.map?.grid !== undefined && layer.map.file !== undefined) {
    throw new InputError('map: give either grid or file, not both', placeOf(['map', 'file']));
  }
  if (layer.map?.file !== undefined) layer.map.file = resolve(dirname(file), layer.map.file);
  let base: Source = { settings: defaultScenario, files: [], placeOf };
  if (layer.extends !== undefined) {
    const place = placeOf(['extends']);
    const baseFile = findScenario(layer.extends, builtInFolder, place);
    const chain = [...extenders, resolve(file)];
    if (chain.includes(baseFile)) throw new InputError(`extends: "${layer.extends}" leads back to this file`, place);
    if (chain.length >= MAX_LAYERS) throw new InputError(`extends: more than ${MAX_LAYERS} files deep`, place);
    base = readLayers(baseFile, builtInFolder, chain);
  }
  const gives = (path: Path): boolean =>
    path.reduce<unknown>((inner, key) => (inner as Record<PropertyKey, unknown> | undefined)?.[key], layer) !==
    undefined;
  const settings = applyLayer(base.settings, layer);
  const otherKind = settings.map.file === undefined ? 'street maps' : 'grids';
  const unread = (settings.map.file ?? settings.map.grid) !== undefined && ONLY_FOR[otherKind].find(gives);
  if (unread) throw new InputError(`${unread.join('.')}: this applies only to ${otherKind}`, placeOf(unread));
  return {
    settings,
    files: [file, ...base.files],
    placeOf: (path) => (gives(path) ? placeOf(path) : base.placeOf(path)),
  };
}
