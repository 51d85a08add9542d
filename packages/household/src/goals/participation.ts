import { rolesFor } from '../model/crews.ts';
import type { RobotModel } from '../model/state.ts';
import type { Goals, JobSpec } from './goals.ts';

export interface Participation {
  readonly nodes: number;
  /** With those from the dummy source. */
  readonly edges: number;
  readonly layers: number;
  /** P(T): the mean width of the dependency layers. */
  readonly P: number | null;
  /** C(T): the mean share of the robot types that an edge needs. */
  readonly C: number | null;
}

interface Vertex {
  readonly after: readonly Vertex[];
}

function measure<Node extends Vertex>(nodes: readonly Node[], shareOf: (node: Node) => number): Participation {
  const layerOf = new Map<Vertex, number>();
  let layers = 0;
  let edges = 0;
  let shares = 0;
  for (const node of nodes) {
    const earlier = node.after.flatMap((other) => layerOf.get(other) ?? []);
    const layer = earlier.reduce((deepest, other) => Math.max(deepest, other), 0) + 1;
    const incoming = Math.max(1, earlier.length);
    layerOf.set(node, layer);
    layers = Math.max(layers, layer);
    edges += incoming;
    shares += incoming * shareOf(node);
  }
  const ratio = (sum: number, count: number): number | null => (count ? Number((sum / count).toFixed(6)) : null);
  return { nodes: nodes.length, edges, layers, P: ratio(nodes.length, layers), C: ratio(shares, edges) };
}

/** Of the task graph, or for a goal with no order, of the graph of its jobs. */
export function participation(goals: Goals, types: readonly RobotModel[]): Participation {
  const shareOf = (jobs: readonly JobSpec[]): number => {
    const demands = new Set(jobs.map(({ demand }) => demand));
    const needed = new Set<string>();
    for (const demand of ['heavy', 'light', 'hand'] as const) {
      const chosen = types.filter(({ name }) => needed.has(name));
      if (!demands.has(demand) || rolesFor(chosen, demand)) continue;
      for (const { robotTypes } of rolesFor(types, demand) ?? []) needed.add(robotTypes[0] as string);
    }
    return needed.size / types.length;
  };
  if (goals.isOrdered) return measure(goals.nodes, (node) => shareOf(node.jobs));
  return measure(
    goals.jobs.filter(({ isNeedless }) => !isNeedless),
    (job) => shareOf([job]),
  );
}
