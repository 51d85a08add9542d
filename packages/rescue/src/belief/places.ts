import type { Action, Places } from '@teamgraph/core';
import { formatArea, regionsIn } from '../city/areas.ts';
import type { SemanticMap } from './semantic-map.ts';

const sweep = (regions: readonly string[]): Action => ({ do: 'explore', regions });

/** The map as patterns and protocols of any world read it. */
export function createPlaces(map: SemanticMap): Places {
  const { city, robots } = map;
  const { ids, byId } = city;
  return {
    ids,
    neighbours(place, id) {
      const [region, robot] = [byId.get(place), robots.get(id)];
      if (!region || !robot) return [];
      const links = robot.flies ? region.airLinks : region.links;
      return links.filter(({ to }) => map.admits(robot, to)).map(({ to }) => to.id);
    },
    travelSteps(id, from, to) {
      const [origin, goal, robot] = [byId.get(from), byId.get(to), robots.get(id)];
      if (!origin || !goal) return Number.POSITIVE_INFINITY;
      return map.estimates.avoiding(robot?.keepOut).steps(robot?.flies ? 'survey' : 'drive', origin, goal);
    },
    lastSeenStep(place) {
      const region = byId.get(place);
      return region ? map.of(region).seenStep : null;
    },
    lastReportStep(place) {
      const region = byId.get(place);
      return region ? map.of(region).reportStep : null;
    },
    visit: (_robot, place) => sweep([place]),
    sweep,
    between(corner, opposite) {
      const [a, b] = [byId.get(corner), byId.get(opposite)];
      return a && b ? regionsIn(city, [a, b]).map(({ id }) => id) : [];
    },
    keepOut(robot, areas) {
      const current = robots.get(robot)?.keepOut?.areas.map(formatArea) ?? [];
      const onlyAdds = current.every((area, index) => area === areas[index]?.join(':'));
      const added = areas.slice(onlyAdds ? current.length : 0);
      return [
        ...(onlyAdds ? [] : [{ do: 'lift_keep_outs' }]),
        ...added.map(([corner, opposite]) => ({ do: 'keep_out', corner, opposite })),
      ];
    },
  };
}
