import { Graph, layout } from '@dagrejs/dagre';
import type { TeamTask } from '@teamgraph/core';

export const CARD = { width: 172, height: 58 };

export interface Relation {
  readonly from: string;
  readonly to: string;
  readonly kind: 'split' | 'join' | 'fork' | 'before';
}

interface Position {
  readonly x: number;
  readonly y: number;
}

/** Tasks that relations connect, laid out from left to right. */
export interface Cluster {
  readonly width: number;
  readonly height: number;
  /** Centres. */
  readonly cards: ReadonlyMap<string, Position>;
  readonly arrows: readonly (Relation & Position & { readonly points: readonly Position[] })[];
}

/** `after` should hold every prerequisite that the task has had, finished or not. */
export function relationsOf(
  { id, splitFrom, joinedFrom = [], forkedFrom }: TeamTask,
  after: Iterable<string>,
): Relation[] {
  const sources = { split: [splitFrom], join: joinedFrom, fork: [forkedFrom], before: [...after] };
  return Object.entries(sources).flatMap(([kind, ids]) =>
    ids.flatMap((from) => (from && from !== id ? [{ from, to: id, kind: kind as Relation['kind'] }] : [])),
  );
}

const MAX_REMEMBERED = 500;
const remembered = new Map<string, Cluster>();

function layOutCluster(ids: readonly string[], relations: readonly Relation[]): Cluster {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 8, ranksep: 12 });
  for (const id of ids) graph.setNode(id, { ...CARD });
  for (const { from, to } of relations) graph.setEdge(from, to, { width: 34, height: 12, labelpos: 'c' });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    cards: new Map(ids.map((id) => [id, graph.node(id)])),
    arrows: relations.map((relation) => ({ ...graph.edge(relation.from, relation.to), ...relation })),
  };
}

/** Each connected group is laid out on its own, and once, so that scrubbing seldom needs a layout. */
export function clustersOf(ids: readonly string[], allRelations: readonly Relation[]): Cluster[] {
  const groups = new Map(ids.map((id) => [id, [id]]));
  const relations = allRelations.filter(({ from, to }) => groups.has(from) && groups.has(to));
  for (const { from, to } of relations) {
    const merged = [...new Set([...(groups.get(from) ?? []), ...(groups.get(to) ?? [])])];
    for (const id of merged) groups.set(id, merged);
  }
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  return [...new Set(groups.values())].map((members) => {
    const own = relations.filter(({ to }) => members.includes(to));
    const key = JSON.stringify([members, own]);
    const cluster = remembered.get(key) ?? layOutCluster(members, own);
    remembered.set(key, cluster);
    return cluster;
  });
}
