// Who may do what. Every allocator asks here, and keeps only its own policy for choosing among those who may.
import type { Robot } from './contracts/briefing.ts';
import type { RobotId } from './contracts/json.ts';
import type { Job, Role } from './contracts/observation.ts';

type Typed = Pick<Robot, 'type'>;

export function canFill({ type }: Typed, role: Role): boolean {
  return role.robotTypes.includes(type);
}

export function canAnyFill(robots: readonly Typed[], role: Role): boolean {
  return robots.some((robot) => canFill(robot, role));
}

/** The robots that may fill the role. If one that fits holds what the job uses, no other will do. */
export function candidatesFor(role: Role, robots: readonly Robot[], holders: readonly RobotId[] = []): RobotId[] {
  const fitting: RobotId[] = [];
  for (const robot of robots) if (canFill(robot, role)) fitting.push(robot.id);
  const isHolder = (id: RobotId): boolean => holders.includes(id);
  return holders.length > 0 && fitting.some(isHolder) ? fitting.filter(isHolder) : fitting;
}

/** Whether the robots' types are enough for a whole crew. */
export function canStaff(robots: readonly Typed[], { roles, sharedRoles }: Job): boolean {
  if (sharedRoles) return roles.every((role) => canAnyFill(robots, role));
  const roleOf = new Map<number, Role>();
  // Bipartite matching: a robot that is taken is freed if its role can go to another.
  const fill = (role: Role, tried: Set<number>): boolean =>
    robots.some((robot, index) => {
      if (tried.has(index) || !canFill(robot, role)) return false;
      tried.add(index);
      const displaced = roleOf.get(index);
      if (displaced && !fill(displaced, tried)) return false;
      roleOf.set(index, role);
      return true;
    });
  return roles.every((role) => fill(role, new Set()));
}

/** Whether a job that takes this many steps from `step` would be done by its deadline. */
export function isInTime({ deadlineStep = Infinity }: Job, step: number, steps: number): boolean {
  return step + steps <= deadlineStep;
}
