import { InputError, validate } from '@teamgraph/core';
import { z } from 'zod';
import { fitsLonLat, type Network, type Point, type Street } from './network.ts';

const MAX_DEPTH = 16;

const line = z.array(z.array(z.number()).min(2));
const objectSchema = z.object({
  type: z.enum([
    'FeatureCollection',
    'Feature',
    'GeometryCollection',
    'LineString',
    'MultiLineString',
    'Point',
    'MultiPoint',
    'Polygon',
    'MultiPolygon',
  ]),
  features: z.array(z.unknown()).optional(),
  geometries: z.array(z.unknown()).optional(),
  geometry: z.unknown().optional(),
  coordinates: z.unknown().optional(),
  properties: z.unknown().optional(),
});
/** The member that GeoJSON had until 2016, and that GDAL and QGIS still write. */
const crsSchema = z.object({
  crs: z
    .object({ properties: z.object({ name: z.string().optional(), code: z.coerce.string().optional() }) })
    .nullish(),
});
const lengthSchema = z.object({ length: z.number().positive() });

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const offset = /position (\d+)/.exec(message)?.[1];
    throw new InputError(`not valid JSON: ${message.replace(/\s+/g, ' ')}`, {
      file,
      line: offset ? text.slice(0, Number(offset)).split('\n').length : undefined,
    });
  }
}

/** Reads the lines of a GeoJSON file as streets. Lines join where they share a point. */
export function readGeojson(text: string, file: string): Network {
  const nodes = new Map<string, Point>();
  const streets: Street[] = [];
  const samples: Network['samples'][number][] = [];
  const skipped = new Map<string, number>();
  const checked = <Value>(schema: z.ZodType<Value>, value: unknown, where: string): Value => {
    try {
      return validate(schema, value);
    } catch (error) {
      throw new InputError(`${where || 'the top level'}: ${(error as Error).message}`, { file });
    }
  };
  const addLine = (positions: readonly (readonly number[])[], length?: number): void => {
    if (length) samples.push({ shape: positions.map(([x = 0, y = 0]) => [x, y]), length });
    let from: string | undefined;
    for (const [x = 0, y = 0] of positions) {
      const to = `${x},${y}`;
      nodes.set(to, [x, y]);
      if (from !== undefined && from !== to) streets.push({ from, to });
      from = to;
    }
  };
  const skip = (type: string): void => {
    skipped.set(type, (skipped.get(type) ?? 0) + 1);
  };
  const visit = (value: unknown, path: readonly string[], length?: number): void => {
    const where = path.join('.');
    if (path.length > MAX_DEPTH) throw new InputError(`collections are nested more than ${MAX_DEPTH} deep`, { file });
    if (value === null || value === undefined) {
      skip('empty');
      return;
    }
    const { type, features, geometries, geometry, coordinates, properties } = checked(objectSchema, value, where);
    if (type === 'LineString') addLine(checked(line, coordinates, `${where}.coordinates`), length);
    else if (type === 'MultiLineString') {
      const parts = checked(z.array(line), coordinates, `${where}.coordinates`);
      for (const part of parts) addLine(part, parts.length === 1 ? length : undefined);
    } else if (type === 'Feature')
      visit(geometry, [...path, 'geometry'], lengthSchema.safeParse(properties).data?.length);
    else if (type === 'FeatureCollection' || type === 'GeometryCollection') {
      (features ?? geometries)?.forEach((part, index) => {
        visit(part, [...path, `${features ? 'features' : 'geometries'}[${index}]`]);
      });
    } else skip(type);
  };
  const json = parseJson(text, file);
  visit(json, []);

  const { name, code } = checked(crsSchema, json ?? {}, '').crs?.properties ?? {};
  const crs = name ?? (code && `EPSG:${code}`);
  if (
    (crs === undefined || /4326$|CRS84$/i.test(crs)) &&
    !fitsLonLat(nodes.values()) &&
    fitsLonLat(Array.from(nodes.values(), ([x, y]): Point => [y, x]))
  ) {
    throw new InputError('the points seem to be [latitude, longitude]; GeoJSON has the longitude first', { file });
  }
  const kinds = [...skipped].map(([type, count]) => `${count} ${type}`).join(', ');
  return {
    nodes,
    streets,
    samples,
    // With no such member, the standard says degrees.
    crs: crs ?? (fitsLonLat(nodes.values()) ? 'EPSG:4326' : undefined),
    notes: kinds ? [`Left out features that are not lines: ${kinds}.`] : [],
  };
}
