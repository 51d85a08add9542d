import { InputError } from '@teamgraph/core';
import type { Network, Point, Street } from './network.ts';
import { childrenNamed, numberIn, type XmlElement } from './xml.ts';

/** A graph, and the graphs that are nested in its nodes. */
function graphsIn(parent: XmlElement): XmlElement[] {
  return childrenNamed(parent, 'graph').flatMap((graph) => [graph, ...childrenNamed(graph, 'node').flatMap(graphsIn)]);
}

/** Gives an element's data by the lower-case names that the file's keys declare, with the keys' defaults. */
function dataReader(root: XmlElement): (element: XmlElement) => Map<string, string> {
  const keys = childrenNamed(root, 'key').map((key) => ({
    id: key.attributes.id,
    name: (key.attributes['attr.name'] ?? key.attributes.id ?? '').toLowerCase(),
    domain: key.attributes.for ?? 'all',
    fallback: childrenNamed(key, 'default')[0]?.text,
  }));
  const names = new Map(keys.map(({ id, name }) => [id, name]));
  return (element) => {
    const data = new Map<string, string>();
    for (const { name, domain, fallback } of keys) {
      if (fallback !== undefined && (domain === 'all' || domain === element.name)) data.set(name, fallback);
    }
    for (const { attributes, text } of childrenNamed(element, 'data')) {
      data.set(names.get(attributes.key) ?? attributes.key?.toLowerCase() ?? '', text);
    }
    return data;
  };
}

function readShape(edge: XmlElement, geometry: string, file: string): Point[] | undefined {
  return /^LINESTRING[ Z]*\(([^()]*)\)$/i
    .exec(geometry)?.[1]
    ?.split(',')
    .map((pair): Point => {
      const [x, y] = pair.trim().split(/\s+/);
      return [
        numberIn(edge, 'x in the geometry of an edge', x, file),
        numberIn(edge, 'y in the geometry of an edge', y, file),
      ];
    });
}

/** Reads a street graph as OSMnx saves it. Direction is ignored: robots and people on foot go both ways. */
export function readGraphml(root: XmlElement, file: string): Network {
  const dataOf = dataReader(root);
  const graphs = graphsIn(root);

  const nodes = new Map<string, Point>();
  for (const node of graphs.flatMap((graph) => childrenNamed(graph, 'node'))) {
    const { id = '' } = node.attributes;
    if (nodes.has(id)) throw new InputError(`node "${id}" is declared twice`, { file, line: node.line });
    const data = dataOf(node);
    nodes.set(id, [
      numberIn(node, `x of node "${id}"`, data.get('x') ?? data.get('lon') ?? data.get('longitude'), file),
      numberIn(node, `y of node "${id}"`, data.get('y') ?? data.get('lat') ?? data.get('latitude'), file),
    ]);
  }
  const streets = graphs
    .flatMap((graph) => childrenNamed(graph, 'edge'))
    .map((edge): Street => {
      const { source: from = '', target: to = '' } = edge.attributes;
      const place = { file, line: edge.line };
      const stranger = [from, to].find((id) => !nodes.has(id));
      if (stranger !== undefined) throw new InputError(`an edge ends at "${stranger}", which is not a node`, place);
      const data = dataOf(edge);
      const length = data.get('length') ? numberIn(edge, 'the length of an edge', data.get('length'), file) : undefined;
      if (length !== undefined && length < 0) throw new InputError(`an edge has the negative length ${length}`, place);
      return { from, to, length, shape: readShape(edge, data.get('geometry') ?? '', file) };
    });

  const samples = streets.flatMap(({ from, to, shape, length }) =>
    length ? [{ shape: shape ?? ([nodes.get(from), nodes.get(to)] as Point[]), length }] : [],
  );
  return { nodes, streets, samples, crs: (graphs[0] && dataOf(graphs[0]).get('crs')) || undefined, notes: [] };
}
