import type { Robot } from '../contracts/briefing.ts';
import type { Task } from '../contracts/environment.ts';
import type { AgentId, RobotId } from '../contracts/json.ts';
import type { Roster, Team } from '../contracts/planner.ts';
import { InputError } from '../input/input-error.ts';
import { findName, requireName } from '../input/names.ts';
import { mapped } from '../mapped.ts';
import type { FullSettings } from '../settings.ts';

export const MAX_ROBOTS = 100_000;

type Member = Omit<Robot, 'team'>;

/** An agent and its robots, by name. */
export interface Lineup {
  readonly agent: AgentId;
  readonly members: readonly Member[];
}

function nameRobots(task: Task, teams: readonly (readonly string[])[]): Member[][] {
  const counts = new Map<string, number>();
  return mapped(teams, (types) =>
    mapped(types, (type) => {
      const prefix = task.briefing.robotTypes.find(({ name }) => name === type)?.idPrefix ?? type.toLowerCase();
      const number = counts.get(prefix) ?? 0;
      counts.set(prefix, number + 1);
      return { id: `${prefix}_${number}`, type };
    }),
  );
}

/** Teams that the user listed: of robot types, which then make the fleet, or of the default fleet's ids. */
function listedTeams(task: Task, listed: readonly (readonly string[])[], robots: number | undefined): Member[][] {
  const names = listed.flat();
  if (robots !== undefined && robots !== names.length) {
    throw new InputError(`teams lists ${names.length} robots, but robots is ${robots}`);
  }
  const types = mapped(task.briefing.robotTypes, ({ name }) => name);
  if (names.some((name) => findName(name, types)) || !/_\d+$/.test(names[0] ?? '')) {
    const spelled = mapped(listed, (team) => mapped(team, (name) => requireName('robot type in teams', name, types)));
    return nameRobots(task, spelled);
  }
  const unplaced = new Map(
    nameRobots(task, task.teams(names.length)).flatMap((team) => mapped(team, (m) => [m.id, m])),
  );
  const ids = [...unplaced.keys()];
  return mapped(listed, (team) =>
    mapped(team, (name) => {
      const id = requireName('robot in teams', name, ids);
      const member = unplaced.get(id);
      if (!member) throw new InputError(`teams lists ${id} twice`);
      unplaced.delete(id);
      return member;
    }),
  );
}

function groupRobots(task: Task, layout: FullSettings['teams'], robots: number | undefined): Member[][] {
  if (typeof layout !== 'string') return listedTeams(task, layout, robots);
  const count = robots ?? task.defaultRobots;
  if (!Number.isInteger(count) || count < 1 || count > MAX_ROBOTS) {
    throw new InputError(`robots must be a whole number from 1 to ${MAX_ROBOTS}, not ${count}`);
  }
  const mixed = nameRobots(task, task.teams(count));
  if (layout === 'mixed') return mixed;
  const fleet = mixed.flat();
  if (layout === 'single') return [fleet];
  if (layout === 'per-robot') return mapped(fleet, (robot) => [robot]);
  return [...new Set(fleet.map(({ type }) => type))].map((type) => fleet.filter((robot) => robot.type === type));
}

/** Names the robots and groups them under agents. `isSingle` is a pattern's demand for one agent. */
export function lineUp(
  task: Task,
  layout: FullSettings['teams'],
  robots: number | undefined,
  isSingle: boolean,
): Lineup[] {
  const groups = groupRobots(task, layout, robots);
  return mapped(isSingle ? [groups.flat()] : groups, (members, index) => ({
    agent: `agent_${index}`,
    members,
  }));
}

/** Plug-ins get their hands on a roster, so each episode has its own. */
export function makeRoster(lineups: readonly Lineup[]): Roster {
  const teams: Team[] = mapped(lineups, ({ agent, members }, index) => ({
    agent,
    index,
    robots: mapped(members, ({ id, type }) => ({ id, type, team: index })),
  }));
  const teamsByAgent = new Map(teams.map((team) => [team.agent, team]));
  const robotsById = new Map<RobotId, Robot>();
  for (const { robots } of teams) for (const robot of robots) robotsById.set(robot.id, robot);
  return { teams, team: (agent) => teamsByAgent.get(agent), robot: (id) => robotsById.get(id) };
}
