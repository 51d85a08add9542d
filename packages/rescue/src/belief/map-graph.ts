import { UndirectedGraph } from 'graphology';
import type { SemanticMap } from './semantic-map.ts';

/** A copy of the semantic map as a graph: region and object nodes, and traversal edges with what they need. */
export function toGraph(map: SemanticMap): UndirectedGraph {
  const graph = new UndirectedGraph();
  const { regions } = map.city;
  for (const region of regions) {
    const { id, x, y } = region;
    graph.addNode(id, { kind: 'region', x, y, safe: map.safeZones.includes(region), ...map.of(region) });
  }
  for (const region of regions) {
    for (const { to, length } of region.airLinks) {
      if (to.index < region.index) continue;
      const isStreet = map.isOpen(region) && map.isOpen(to) && region.links.some((link) => link.to === to);
      graph.addEdgeWithKey(`${region.id}-${to.id}`, region.id, to.id, {
        kind: 'traversal',
        length,
        needs: isStreet ? [] : ['flies'],
      });
    }
  }
  for (const { id, region, ...report } of map.reports.all()) {
    graph.addNode(id, { kind: 'people', ...report });
    graph.addEdgeWithKey(`${id}-${region.id}`, id, region.id, { kind: 'in' });
  }
  return graph;
}
