import { createMachine, transition } from 'xstate';
import type { Stage } from '../../contracts/agent.ts';

export type StageEvent = 'decided' | 'released' | 'interrupted' | 'turnDue' | 'silenced';

/** The loop that every agent runs. */
export const stageMachine = createMachine({
  id: 'agent',
  types: {} as { events: { type: StageEvent } },
  initial: 'R',
  states: {
    R: { description: 'Planning', on: { decided: 'W', silenced: 'X' } },
    W: { description: 'Ready, while another agent is in R or I', on: { released: 'X', interrupted: 'I' } },
    X: { description: 'Its robots are executing', on: { turnDue: 'R', interrupted: 'I' } },
    I: { description: 'Deciding, robot by robot, to resume or replan', on: { decided: 'W' } },
  },
});

const STAGES = Object.keys(stageMachine.states) as Stage[];

function movesFrom(stage: Stage): Map<StageEvent, Stage> {
  const state = stageMachine.resolveState({ value: stage });
  const allowed = (stageMachine.events as StageEvent[]).filter((type) => state.can({ type }));
  return new Map(allowed.map((type) => [type, transition(stageMachine, state, { type })[0].value as Stage]));
}

// Read off the machine once: asking xstate at each move would take longer than the rest of a decision.
const MOVES = new Map(STAGES.map((stage) => [stage, movesFrom(stage)]));

/** The stage after an event. Throws if the machine does not allow the event there. */
export function nextStage(stage: Stage, event: StageEvent): Stage {
  const next = MOVES.get(stage)?.get(event);
  if (!next) throw new Error(`an agent in stage ${stage} cannot take the event "${event}"`);
  return next;
}
