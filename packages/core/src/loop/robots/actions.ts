import {
  type Action,
  type ActionDefinition,
  type ArgumentDefinition,
  JOB_DONE,
  type Plan,
  WAIT,
  WAIT_UNTIL,
} from '../../contracts/action.ts';
import type { Briefing } from '../../contracts/briefing.ts';
import { unknownName } from '../../input/names.ts';
import type { FullSettings, LoopOptions } from '../../settings.ts';

/** The environment's actions, and the waits that the loop adds to them. */
export function legalActions(briefing: Briefing, { waits, knowledge }: FullSettings): ActionDefinition[] {
  const wait: ActionDefinition = {
    name: WAIT,
    description: 'Hold still for some steps.',
    arguments: { steps: { kind: 'integer', min: 1, max: briefing.idleSteps } },
  };
  if (waits === 'timed') return [...briefing.actions, wait];
  const conditions = Object.entries(briefing.conditions ?? {}).map(
    ([name, meaning]) => `${name} (a robot): ${meaning}`,
  );
  // A mission in words has no job ids to wait for.
  if (knowledge !== 'described') conditions.unshift(`${JOB_DONE} (a job): it is done`);
  const waitUntil: ActionDefinition = {
    name: WAIT_UNTIL,
    description: `Hold still until the condition holds for the target. ${conditions.join('; ')}`,
    arguments: { condition: { kind: 'id' }, target: { kind: 'id' } },
  };
  return [...briefing.actions, wait, waitUntil];
}

function unmetNeed(definition: ArgumentDefinition, value: unknown): string | undefined {
  if (definition.kind === 'integer') {
    const fits = Number.isInteger(value) && (value as number) >= definition.min && (value as number) <= definition.max;
    return fits ? undefined : `a whole number from ${definition.min} to ${definition.max}`;
  }
  if (definition.kind === 'id') return typeof value === 'string' ? undefined : 'an id';
  return Array.isArray(value) && value.every((id) => typeof id === 'string') ? undefined : 'a list of ids';
}

/** What is wrong with an action's name or the types of its arguments, if anything. */
export function malformed(
  action: Action,
  definitions: readonly ActionDefinition[],
  briefing: Briefing,
): string | undefined {
  const definition = definitions.find(({ name }) => name === action.do);
  if (!definition) {
    if (action.do === WAIT_UNTIL) return `${WAIT_UNTIL} needs the loop option waits: until`;
    return unknownName(
      'action',
      String(action.do),
      definitions.map(({ name }) => name),
    );
  }
  for (const name in definition.arguments) {
    const need = unmetNeed(definition.arguments[name] as ArgumentDefinition, action[name]);
    if (need) return `${action.do} needs ${need} as "${name}", not ${JSON.stringify(action[name])}`;
  }
  const condition = action.condition as string;
  if (action.do !== WAIT_UNTIL || condition === JOB_DONE || Object.hasOwn(briefing.conditions ?? {}, condition)) return;
  return unknownName('condition', condition, [JOB_DONE, ...Object.keys(briefing.conditions ?? {})]);
}

export function cutToLength(plan: Plan, { planLevel, planLength }: LoopOptions): Plan {
  const fits = planLevel === 'jobs' || planLength === 'unlimited' || plan.actions.length <= planLength;
  return fits ? plan : { ...plan, actions: plan.actions.slice(0, planLength) };
}
