import {
  type Action,
  type Agent,
  formatAction,
  membersOf,
  type Plan,
  type Protocol,
  type RobotId,
  type RobotState,
} from '@teamgraph/core';
import { confine } from './areas.ts';
import type { Delegation, StandingOrders } from './situation.ts';
import type { Subtasks } from './subtasks.ts';

function protocolOf({ protocol, area }: Delegation): Protocol {
  return area ? confine(protocol, area) : protocol;
}

/** Plans for the robots whose orders have changed; the others resume. */
export function plansFor(agent: Agent, subtasks: Subtasks, { delegated, avoided }: StandingOrders): Plan[] {
  const { observation, robots } = agent;
  const draft = observation.draft({ waits: agent.loop.waits });
  const keepOutsFor = (robot: RobotId): readonly Action[] => observation.places?.keepOut?.(robot, avoided) ?? [];
  const lacksKeepOuts = ({ id, actions }: RobotState): boolean =>
    keepOutsFor(id).some((needed) => !actions.some((planned) => formatAction(planned) === formatAction(needed)));
  const outdated = new Set(robots.filter((robot) => !robot.broken && lacksKeepOuts(robot)).map(({ id }) => id));

  const plans: Plan[] = [];
  const working = new Set<RobotId>();
  for (const subtask of subtasks.unblocked) {
    const { crew, job } = subtask;
    if (!crew) continue;
    const members = membersOf(crew);
    for (const robot of members) working.add(robot);
    if (subtask.isStarted && !members.some((robot) => outdated.has(robot))) continue;
    const scheduled = draft.add(job, crew);
    for (const robot of members) {
      const actions = scheduled.filter((entry) => entry.robot === robot).map(({ action }) => action);
      plans.push({ robot, actions: [...keepOutsFor(robot), ...actions], jobs: [job.id] });
    }
    subtasks.start(subtask);
  }
  for (const { id, actions, jobs, protocol, broken } of robots) {
    if (working.has(id) || broken) continue;
    const delegation = delegated.get(id);
    const wanted = delegation && protocolOf(delegation);
    const isOnOldJob = jobs.length > 0 && actions.length > 0;
    if (wanted?.name === protocol && !isOnOldJob && !outdated.has(id)) continue;
    const [handOver] = wanted ? agent.delegate(wanted, [id]) : [];
    plans.push({ ...handOver, robot: id, actions: keepOutsFor(id) });
  }
  return plans;
}
