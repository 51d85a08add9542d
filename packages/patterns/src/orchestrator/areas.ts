import { defineProtocol, findName, type Places, type Protocol, unknownName } from '@teamgraph/core';

/** A rectangle of the map, by two opposite corners. */
export type Area = readonly [corner: string, opposite: string];

export function hasAreas(places: Places | undefined): boolean {
  return places?.between !== undefined && places.keepOut !== undefined;
}

export function formatArea(area: Area): string {
  return area.join(':');
}

/** The area that `corner:opposite`, or a single place, stands for; or why there is none. */
export function readArea(text: string, places: Places | undefined): Area | string {
  if (!places || !hasAreas(places)) return 'this world has no areas';
  const names = text.split(':').map((name) => name.trim());
  if (names.length > 2) return `"${text}" has more than two corners`;
  const stranger = names.find((name) => findName(name, places.ids) === undefined);
  if (stranger !== undefined) return unknownName('place', stranger, places.ids);
  const [corner = '', opposite = corner] = names.map((name) => findName(name, places.ids));
  return [corner, opposite];
}

/** The protocol, kept to an area. A robot that is outside goes to the nearest place in it first. */
export function confine(protocol: Protocol, corners: Area): Protocol {
  return defineProtocol({
    ...protocol,
    name: `${protocol.name} in ${formatArea(corners)}`,
    start(context) {
      const next = protocol.start(context);
      let area: ReadonlySet<string> | undefined;
      return (turn) => {
        const { robot, observation } = turn;
        const { places } = observation;
        const here = observation.robot(robot)?.place;
        if (!places || here === undefined) return undefined;
        area ??= new Set(places.between?.(...corners));
        if (area.has(here)) return next({ ...turn, area });
        const [nearest] = Array.from(area, (place) => ({ place, steps: places.travelSteps(robot, here, place) }))
          .filter(({ steps }) => Number.isFinite(steps))
          .sort((a, b) => a.steps - b.steps);
        return nearest && places.visit(robot, nearest.place);
      };
    },
  });
}
