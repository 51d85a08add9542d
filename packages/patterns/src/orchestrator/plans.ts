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
import { stayInTouch } from './contact.ts';
import type { Delegation, StandingOrders } from './situation.ts';
import type { Subtasks } from './subtasks.ts';

/** A crew that is out of contact gets this many times its expected time, which leaves room for the way back. */
const OVERDUE_FACTOR = 3;

/** What drives a robot that has no plan. `base` is set where it can stray out of the radio's range. */
function protocolOf(delegation: Delegation | undefined, base: string | undefined): Protocol | undefined {
  const protocol = delegation?.area ? confine(delegation.protocol, delegation.area) : delegation?.protocol;
  return base === undefined ? protocol : stayInTouch(base, protocol);
}

/** Plans for the robots whose orders have changed; the others resume. */
export function plansFor(
  agent: Agent,
  subtasks: Subtasks,
  { delegated, avoided }: StandingOrders,
  base: string | undefined,
): Plan[] {
  const { observation, robots, step, briefing } = agent;
  const unreachable = new Set(robots.filter(({ outOfContact }) => outOfContact).map(({ id }) => id));
  const afterwards = base === undefined ? undefined : stayInTouch(base, undefined);
  // Delegating no robot starts the protocol, so that plans can name it.
  if (afterwards) agent.delegate(afterwards, []);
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
    if (members.some((robot) => unreachable.has(robot))) continue;
    const scheduled = draft.add(job, crew);
    for (const robot of members) {
      const actions = scheduled.filter((entry) => entry.robot === robot).map(({ action }) => action);
      plans.push({
        robot,
        actions: [...keepOutsFor(robot), ...actions],
        jobs: [job.id],
        ...(afterwards && { protocol: afterwards.name }),
      });
    }
    const expectedSteps = Math.max(0, ...scheduled.map(({ endStep }) => endStep));
    subtasks.start(subtask, step + OVERDUE_FACTOR * (expectedSteps + briefing.idleSteps));
  }
  for (const { id, actions, jobs, protocol, broken } of robots) {
    if (working.has(id) || broken || unreachable.has(id)) continue;
    const wanted = protocolOf(delegated.get(id), base);
    const isOnOldJob = jobs.length > 0 && actions.length > 0;
    if (wanted?.name === protocol && !isOnOldJob && !outdated.has(id)) continue;
    if (wanted) agent.delegate(wanted, []);
    plans.push({ robot: id, actions: keepOutsFor(id), ...(wanted && { protocol: wanted.name }) });
  }
  return plans;
}
