import type { MultiUndirectedGraph } from 'graphology';
import type { Point } from './network.ts';

export interface Stretch {
  readonly from: string;
  /** In metres, from `from` to the other end. */
  readonly shape: readonly Point[];
  readonly lengthMetres: number;
}

export type StreetGraph = MultiUndirectedGraph<{ point: Point }, Stretch>;

/** A whole street between two junctions or dead ends. */
export interface Way extends Stretch {
  readonly to: string;
}

export function distance([x1, y1]: Point, [x2, y2]: Point): number {
  return Math.sqrt((x2 - x1) ** 2 + (y2 - y1) ** 2);
}

export function shapeLength(shape: readonly Point[]): number {
  return shape.reduce((sum, point, index) => sum + distance(shape[index - 1] ?? point, point), 0);
}

/** Joins the stretches of one connected part at the nodes where a street only bends. */
export function joinIntoWays(graph: StreetGraph, nodes: readonly string[]): Way[] {
  const ends = new Set(nodes.filter((node) => graph.degree(node) !== 2 || graph.neighbors(node).length !== 2));
  // A ring has no junction to start from.
  if (ends.size === 0) ends.add(nodes[0] as string);
  const used = new Set<string>();
  const ways: Way[] = [];
  for (const from of ends) {
    for (const first of graph.edges(from)) {
      if (used.has(first)) continue;
      const shape: Point[] = [];
      let lengthMetres = 0;
      let at = from;
      for (let edge: string | undefined = first; edge !== undefined; ) {
        used.add(edge);
        const stretch = graph.getEdgeAttributes(edge);
        for (const point of stretch.from === at ? stretch.shape : stretch.shape.toReversed()) shape.push(point);
        lengthMetres += stretch.lengthMetres;
        at = graph.opposite(at, edge);
        edge = ends.has(at) ? undefined : graph.findEdge(at, (next) => !used.has(next));
      }
      ways.push({ from, to: at, shape, lengthMetres });
    }
  }
  return ways;
}

/** The points that cut a shape into equal pieces, without its two ends. */
export function cutPoints(shape: readonly Point[], pieces: number): Point[] {
  const pieceMetres = shapeLength(shape) / pieces;
  const points: Point[] = [];
  let passedMetres = 0;
  shape.forEach((end, index) => {
    const start = shape[index - 1] ?? end;
    const metres = distance(start, end);
    while (points.length < pieces - 1 && (points.length + 1) * pieceMetres <= passedMetres + metres) {
      const share = metres > 0 ? ((points.length + 1) * pieceMetres - passedMetres) / metres : 0;
      points.push([start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])]);
    }
    passedMetres += metres;
  });
  return points;
}
