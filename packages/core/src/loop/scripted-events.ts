import { requireName } from '../input/names.ts';
import { createRandom } from '../random.ts';
import { idsOf } from './agents/agent-state.ts';
import type { Agents } from './agents/agents.ts';
import type { Context } from './context.ts';
import { pushRecent } from './recent.ts';
import type { RobotExecution } from './robots/robot-execution.ts';

const MAX_OPERATOR_MESSAGES_SHOWN = 5;

function choose(seed: number, setting: string, name: string, ids: readonly string[]): string {
  if (name === 'none') return name;
  const found = requireName(setting, name, [...ids, 'random', 'none']);
  return found === 'random' ? createRandom(seed, setting).pick(ids) : found;
}

/** Sets the alarms for what the settings say will happen: faults, and the operator's messages. */
export function scheduleSettings(
  { settings, clock, recorder, seed, episode }: Context,
  agents: Agents,
  breakDown: (robot: RobotExecution) => void,
): void {
  const broken = agents.robots.get(choose(seed, 'brokenRobot', settings.brokenRobot, [...agents.robots.keys()]));
  if (broken) clock.stepAlarms.set(settings.breakStep, () => breakDown(broken));

  const silentName = String(settings.silentAgent).replace(/^\d+$/, 'agent_$&');
  const ids = idsOf(agents.all);
  // A lone agent stands for the first of the teams that the fleet could have had, so it is as safe as any one of them.
  const teamCount = (): number => (ids.length > 1 ? ids.length : episode.task.teams(agents.robots.size).length);
  const silent = agents.get(
    silentName.toLowerCase() === 'random-team'
      ? (ids[createRandom(seed, 'silentAgent').integer(teamCount())] ?? 'none')
      : choose(seed, 'silentAgent', silentName, ids),
  );
  if (silent) {
    clock.stepAlarms.set(settings.silentStep, () => {
      silent.isSilent = true;
      recorder.emit({ type: 'fault', fault: 'silent', subject: silent.id });
    });
  }

  for (const { step, text } of settings.operatorMessages ?? episode.task.operatorMessages ?? []) {
    clock.stepAlarms.set(step, () => {
      recorder.emit({ type: 'operator', text });
      pushRecent(agents.operator, text, MAX_OPERATOR_MESSAGES_SHOWN);
      for (const agent of agents.all) agents.wake(agent, 'operator');
    });
  }
}

/** Gives every agent a turn every so many steps. */
export function scheduleCadence(context: Context, agents: Agents, everySteps: number): void {
  context.clock.afterSteps(Math.max(1, Math.round(everySteps)), () => {
    for (const agent of agents.all) agents.wake(agent, 'cadence');
    scheduleCadence(context, agents, everySteps);
  });
}
