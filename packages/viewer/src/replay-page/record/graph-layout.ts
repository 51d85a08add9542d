import { Graph, layout } from '@dagrejs/dagre';
import type { TeamTask } from '@teamgraph/core';
import { clamp } from '../playback.ts';

/** An open task is a card, and a finished one a chip. */
const CARD = { width: 196, height: 64 };
const CHIP = { width: 60, height: 18 };
/** Among replicas an id holds its author or its key, and needs more room. */
const ID = { usualLength: 5, longestShown: 40, pixelsPerCharacter: 7.5 };

function sizeOf(id: string, isOpen: boolean): typeof CARD {
  const { width, height } = isOpen ? CARD : CHIP;
  return {
    width: width + ID.pixelsPerCharacter * (clamp(id.length, ID.usualLength, ID.longestShown) - ID.usualLength),
    height,
  };
}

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

type Placing = Omit<Cluster, 'cards' | 'arrows'> & { readonly places: readonly (Position & typeof CARD)[] };

const MAX_REMEMBERED = 2000;
/** By a cluster's form, whatever its tasks are called. Few forms occur, so scrubbing seldom needs a layout. */
const remembered = new Map<string, Placing>();

function place(sizes: readonly (typeof CARD)[], edges: readonly (readonly number[])[]): Placing {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 6, edgesep: 4, ranksep: 52 });
  for (const [index, size] of sizes.entries()) graph.setNode(String(index), { ...size });
  for (const [from, to] of edges) graph.setEdge(String(from), String(to), {});
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, places: sizes.map((_, index) => graph.node(String(index))) };
}

/** Each connected group is laid out on its own. */
export function clustersOf(isOpen: ReadonlyMap<string, boolean>, allRelations: readonly Relation[]): Cluster[] {
  const groups = new Map([...isOpen.keys()].map((id) => [id, [id]]));
  const relations = allRelations.filter(({ from, to }) => groups.has(from) && groups.has(to));
  for (const { from, to } of relations) {
    const merged = [...new Set([...(groups.get(from) ?? []), ...(groups.get(to) ?? [])])];
    for (const id of merged) groups.set(id, merged);
  }
  if (remembered.size > MAX_REMEMBERED) remembered.clear();
  return [...new Set(groups.values())].map((members) => {
    const arrows = relations.filter(({ to }) => members.includes(to));
    const sizes = members.map((id) => sizeOf(id, isOpen.get(id) === true));
    const edges = arrows.map(({ from, to }) => [members.indexOf(from), members.indexOf(to)]);
    const form = JSON.stringify([sizes, edges]);
    const placing = remembered.get(form) ?? place(sizes, edges);
    remembered.set(form, placing);
    return { ...placing, arrows, cards: new Map(placing.places.map((spot, index) => [members[index] ?? '', spot])) };
  });
}
