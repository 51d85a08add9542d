import type { AgentId, RobotId } from '../../contracts/json.ts';
import type { Roster } from '../../contracts/planner.ts';
import { InputError } from '../../input/input-error.ts';
import { requireName } from '../../input/names.ts';
import type { Outage } from '../../settings.ts';

/** The side of a split that each agent and robot is on. */
export type Sides = ReadonlyMap<AgentId | RobotId, number>;

function listedGroups({ teams }: Roster, groups: Outage['groups']): readonly (readonly (number | string)[])[] {
  if (typeof groups !== 'string') return groups;
  // A lone agent has nobody to lose but its robots.
  const ids = teams.length > 1 ? teams.map(({ agent }) => agent) : (teams[0]?.robots ?? []).map(({ id }) => id);
  return groups === 'each' ? ids.slice(1).map((id) => [id]) : [ids.slice(Math.ceil(ids.length / 2))];
}

/** Those that no group names are on one further side, and a robot is on its agent's. Throws for an unknown name. */
export function sidesOf(roster: Roster, { groups }: Outage): Sides {
  const agents = roster.teams.map(({ agent }) => agent);
  const robots = roster.teams.flatMap((team) => team.robots.map(({ id }) => id));
  const sides = new Map<string, number>();
  listedGroups(roster, groups).forEach((group, side) => {
    for (const given of group) {
      const name = String(given).replace(/^\d+$/, 'agent_$&');
      const id = roster.team(name)
        ? name
        : requireName('agent in outages', name, /^agent/i.test(name) ? agents : [...agents, ...robots]);
      if (sides.has(id)) throw new InputError(`an outage lists ${id} twice`);
      sides.set(id, side);
    }
  });
  for (const team of roster.teams) {
    const side = sides.get(team.agent) ?? -1;
    sides.set(team.agent, side);
    for (const { id } of team.robots) if (!sides.has(id)) sides.set(id, side);
  }
  return sides;
}
