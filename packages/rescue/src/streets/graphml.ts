import { InputError } from '@teamgraph/core';
import { SaxesParser } from 'saxes';
import { fitsLonLat, type Network, type Point, type Street } from './network.ts';

const MAX_DEPTH = 64;
const FOOT_METRES = 0.3048;

interface Element {
  readonly attributes: Record<string, string>;
  /** By the lower-case names that the file's keys declare. */
  readonly data: Map<string, string>;
  readonly line: number;
}

interface Elements {
  readonly graph: Element[];
  readonly node: Element[];
  readonly edge: Element[];
}

function readElements(text: string, file: string): Elements {
  const parser = new SaxesParser();
  const elements: Elements = { graph: [], node: [], edge: [] };
  const keyNames = new Map<string, string>();
  const open: (Element | undefined)[] = [];
  let content = '';
  const refuse = (cause: string): never => {
    throw new InputError(cause, { file, line: parser.line + skippedLines, column: parser.column + 1 });
  };
  // XML allows nothing before its declaration, but editors leave blank lines there.
  const xml = text.trimStart();
  const skippedLines = text.slice(0, text.length - xml.length).split('\n').length - 1;

  parser.on('error', ({ message }) => refuse(`not well-formed XML: ${message.replace(/^\d+:\d+: /, '')}`));
  parser.on('opentag', ({ name, attributes }) => {
    if (open.length === 0 && name !== 'graphml') refuse(`expected <graphml>, found <${name}>`);
    if (open.length >= MAX_DEPTH) refuse(`nested more than ${MAX_DEPTH} deep`);
    if (name === 'key') keyNames.set(attributes.id ?? '', attributes['attr.name'] ?? attributes.id ?? '');
    const isKept = name === 'graph' || name === 'node' || name === 'edge';
    const element = isKept ? { attributes, data: new Map(), line: parser.line + skippedLines } : undefined;
    if (isKept && element) elements[name].push(element);
    open.push(element);
    content = '';
  });
  for (const event of ['text', 'cdata'] as const) {
    parser.on(event, (part) => {
      content += part;
    });
  }
  parser.on('closetag', ({ name, attributes: { key = '' } }) => {
    open.pop();
    if (name === 'data') open.at(-1)?.data.set((keyNames.get(key) ?? key).toLowerCase(), content.trim());
  });
  parser.write(xml).close();
  return elements;
}

/** Reads a street graph as OSMnx saves it. Direction is ignored: robots and people on foot go both ways. */
export function readGraphml(text: string, file: string): Network {
  const { graph, node, edge } = readElements(text, file);
  const numberIn = ({ line }: Element, what: string, value: string | undefined): number => {
    if (value && Number.isFinite(Number(value))) return Number(value);
    throw new InputError(
      value === undefined ? `${what} is missing` : `${what} is "${value.slice(0, 40)}", not a number`,
      { file, line },
    );
  };

  const nodes = new Map<string, Point>();
  for (const element of node) {
    const {
      attributes: { id = '' },
      data,
      line,
    } = element;
    if (nodes.has(id)) throw new InputError(`node "${id}" is declared twice`, { file, line });
    nodes.set(id, [
      numberIn(element, `x of node "${id}"`, data.get('x') ?? data.get('lon')),
      numberIn(element, `y of node "${id}"`, data.get('y') ?? data.get('lat')),
    ]);
  }
  const streets = edge.map((element): Street => {
    const {
      attributes: { source: from = '', target: to = '' },
      data,
      line,
    } = element;
    const stranger = [from, to].find((id) => !nodes.has(id));
    if (stranger !== undefined)
      throw new InputError(`an edge ends at "${stranger}", which is not a node`, { file, line });
    const lengthMetres = data.get('length')
      ? numberIn(element, 'the length of an edge', data.get('length'))
      : undefined;
    if (lengthMetres !== undefined && lengthMetres < 0)
      throw new InputError(`an edge has the negative length ${lengthMetres}`, { file, line });
    const shape = /^LINESTRING[ Z]*\(([^()]*)\)$/i
      .exec(data.get('geometry') ?? '')?.[1]
      ?.split(',')
      .map((pair): Point => {
        const [x, y] = pair.trim().split(/\s+/);
        return [
          numberIn(element, 'x in the geometry of an edge', x),
          numberIn(element, 'y in the geometry of an edge', y),
        ];
      });
    return { from, to, lengthMetres, shape };
  });

  const crs = graph[0]?.data.get('crs') ?? '';
  const isProjected = /proj=(?!longlat|latlong)|projcr?s|epsg:(?!4\d{3}\b)/i.test(crs);
  const isLonLat = !isProjected && fitsLonLat(nodes.values());
  return { nodes, streets, isLonLat, unitMetres: /units=(us-)?ft/.test(crs) ? FOOT_METRES : 1, notes: [] };
}
