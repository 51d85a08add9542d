import type { JobId, RobotId } from './json.ts';

/** One order to one robot, such as `{ do: 'navigate_to', target: 'fridge' }`. */
export interface Action {
  readonly do: string;
  readonly [argument: string]: string | number | readonly string[];
}

export type ArgumentDefinition =
  /** One id, or a list of them. `Observation.choices` says which are legal. */
  { readonly kind: 'id' | 'ids' } | { readonly kind: 'integer'; readonly min: number; readonly max: number };

/** The loop enforces this definition, and prompts and reply schemas are made from it. */
export interface ActionDefinition {
  readonly name: string;
  readonly description: string;
  readonly arguments: Readonly<Record<string, ArgumentDefinition>>;
  /** The robot types that may be offered it; all when left out. The world words the refusal for the others. */
  readonly robotTypes?: readonly string[];
  /** It changes how the robot acts from then on, and so is no task by itself. */
  readonly isStandingOrder?: boolean;
}

export interface ActionError {
  readonly code: string;
  /** Names only ids that the robot's agent has seen. */
  readonly message: string;
}

/** What one robot does next. It replaces, and so aborts, what the robot was doing; a robot given no plan resumes. */
export interface Plan {
  readonly robot: RobotId;
  /** Empty: the robot holds still, and neither delays nor causes its team's next turn. */
  readonly actions: readonly Action[];
  /** The jobs that the actions serve. Robots that share one form a crew. */
  readonly jobs?: readonly JobId[];
  /** Set by `agent.delegate`: the protocol that drives the robot once `actions` are done. */
  readonly protocol?: string;
  /** If its first action is the one that the robot is running, that goes on and keeps its progress. */
  readonly keepsRunning?: boolean;
}

/** The loop runs these two actions itself, in every environment. */
export const WAIT = 'wait';
export const WAIT_UNTIL = 'wait_until';
/** The `wait_until` condition that every environment has: its target is a job. */
export const JOB_DONE = 'done';

export function wait(steps: number): Action {
  return { do: WAIT, steps };
}

/** Takes no time if the condition holds already, and fails with `WAIT_EXPIRED` after the task's `idleSteps`. */
export function waitUntil(condition: string, target: JobId | RobotId): Action {
  return { do: WAIT_UNTIL, condition, target };
}

/** `navigate_to(fridge)`: how people and models read an action. */
export function formatAction({ do: name, ...actionArguments }: Action): string {
  return `${name}(${Object.values(actionArguments).flat().join(', ')})`;
}
