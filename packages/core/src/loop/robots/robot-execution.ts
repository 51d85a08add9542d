import type { Action, Plan } from '../../contracts/action.ts';
import type { Robot } from '../../contracts/briefing.ts';
import type { JobId } from '../../contracts/json.ts';
import type { Failure, RobotState } from '../../contracts/planner.ts';
import type { Alarm } from '../clock/timeline.ts';

export const MAX_FAILURES_PER_ROBOT = 4;

export interface RunningAction {
  readonly action: Action;
  readonly startStep: number;
  /** False for what the loop runs itself: a wait, or the one step that a refused action takes. */
  isInWorld: boolean;
  alarm?: Alarm;
}

/** The state of a robot that is about to begin the plan. */
export function withPlan(state: RobotState, { actions, jobs = [], protocol }: Plan): RobotState {
  return { ...state, actions, finished: [], runningSinceStep: undefined, jobs, protocol };
}

/** How far one robot has come in its plan. */
export class RobotExecution {
  readonly robot: Robot;
  actions: readonly Action[] = [];
  /** The index of the action that is running or next. */
  cursor = 0;
  jobs: readonly JobId[] = [];
  protocol: string | undefined;
  running: RunningAction | undefined;
  /** Decided, but not yet released. */
  pending: Plan | undefined;
  isBroken = false;
  failures: readonly Failure[] = [];
  /** What its agent believes of it, when that comes by radio. */
  believed: RobotState | undefined;

  constructor(robot: Robot) {
    this.robot = robot;
  }

  /** Whether its plan has actions left. A protocol's actions do not count. */
  get isBusy(): boolean {
    return this.cursor < this.actions.length;
  }

  get isBelievedBusy(): boolean {
    return this.believed ? this.believed.actions.length > 0 : this.isBusy;
  }

  trueState(): RobotState {
    const { id, type, team } = this.robot;
    return {
      id,
      type,
      team,
      actions: this.actions.slice(this.cursor),
      finished: this.actions.slice(0, this.cursor),
      runningSinceStep: this.running?.startStep,
      jobs: this.jobs,
      protocol: this.protocol,
      broken: this.isBroken,
      failures: this.failures,
    };
  }

  /** As its agent knows it. */
  knownState(): RobotState {
    const state = this.believed ?? this.trueState();
    return this.pending ? withPlan(state, this.pending) : state;
  }
}
