import { Graph, layout } from '@dagrejs/dagre';
import type { TeamTask } from '@teamgraph/core';

/** An open task is a card, and a finished one a chip. */
const CARD = { width: 196, height: 64 };
const CHIP = { width: 54, height: 18 };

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
  /** Each with its centre. */
  readonly cards: ReadonlyMap<string, Position & typeof CARD>;
  readonly arrows: readonly Relation[];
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

function layOutCluster(
  tasks: readonly (readonly [id: string, isOpen: boolean])[],
  relations: readonly Relation[],
): Cluster {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 4, edgesep: 4, ranksep: 52 });
  for (const [id, isOpen] of tasks) graph.setNode(id, { ...(isOpen ? CARD : CHIP) });
  for (const { from, to } of relations) graph.setEdge(from, to, {});
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    cards: new Map(tasks.map(([id]) => [id, graph.node(id)])),
    arrows: relations,
  };
}

/** Each connected group is laid out on its own, and once, so that scrubbing seldom needs a layout. */
export function clustersOf(isOpen: ReadonlyMap<string, boolean>, allRelations: readonly Relation[]): Cluster[] {
  const groups = new Map([...isOpen.keys()].map((id) => [id, [id]]));
  const relations = allRelations.filter(({ from, to }) => groups.has(from) && groups.has(to));
  for (const { from, to } of relations) {
    const merged = [...new Set([...(groups.get(from) ?? []), ...(groups.get(to) ?? [])])];
    for (const id of merged) groups.set(id, merged);
  }
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  return [...new Set(groups.values())].map((members) => {
    const own = relations.filter(({ to }) => members.includes(to));
    const tasks = members.map((id) => [id, isOpen.get(id) === true] as const);
    const key = JSON.stringify([tasks, own]);
    const cluster = remembered.get(key) ?? layOutCluster(tasks, own);
    remembered.set(key, cluster);
    return cluster;
  });
}
