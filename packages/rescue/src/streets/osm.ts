import type { Network, Point, Street } from './network.ts';
import { childrenNamed, numberIn, type XmlElement } from './xml.ts';

/** Editors and history files keep what has been deleted. */
function exists({ attributes }: XmlElement): boolean {
  return attributes.action !== 'delete' && attributes.visible !== 'false';
}

function isHighway(way: XmlElement): boolean {
  return exists(way) && childrenNamed(way, 'tag').some(({ attributes }) => attributes.k === 'highway');
}

/** Reads OpenStreetMap XML. The streets are the ways that have a `highway` tag. */
export function readOsm(root: XmlElement, file: string): Network {
  const declared = new Map(childrenNamed(root, 'node').map((node) => [node.attributes.id, node]));
  const nodes = new Map<string, Point>();
  const streets: Street[] = [];
  const missing = new Set<string>();
  for (const way of childrenNamed(root, 'way').filter(isHighway)) {
    let from: string | undefined;
    for (const stop of childrenNamed(way, 'nd')) {
      const { ref: to = '', lat } = stop.attributes;
      // Overpass can write a node's position into the way.
      const node = lat === undefined ? declared.get(to) : stop;
      if (node && exists(node)) {
        nodes.set(to, [
          numberIn(node, `lon of node "${to}"`, node.attributes.lon, file),
          numberIn(node, `lat of node "${to}"`, node.attributes.lat, file),
        ]);
        if (from !== undefined && from !== to) streets.push({ from, to });
      } else missing.add(to);
      from = missing.has(to) ? undefined : to;
    }
  }
  const notes = [
    ...(streets.length === 0 ? ['A street is a way with a highway tag, whose nodes are in the file.'] : []),
    ...(missing.size > 0 ? [`Streets are cut at ${missing.size} node(s) that the file names but does not hold.`] : []),
  ];
  return { nodes, streets, samples: [], crs: 'EPSG:4326', notes };
}
