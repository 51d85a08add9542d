import { createMachine, transition } from 'xstate';
import type { Stage } from '../contracts/agent.ts';

export type StageEvent = 'decided' | 'released' | 'interrupted' | 'turnDue';

/** The loop that every agent runs. */
export const stageMachine = createMachine({
  id: 'agent',
  types: {} as { events: { type: StageEvent } },
  initial: 'R',
  states: {
    R: { description: 'Planning', on: { decided: 'W' } },
    W: { description: 'Ready, while another agent is in R or I', on: { released: 'X', interrupted: 'I' } },
    X: { description: 'Its robots are executing', on: { turnDue: 'R', interrupted: 'I' } },
    I: { description: 'Deciding, robot by robot, to resume or replan', on: { decided: 'W' } },
  },
});

// The machine has no context, so each of its transitions needs working out only once.
const known: { readonly from: Stage; readonly type: StageEvent; readonly to: Stage }[] = [];

/** The stage after an event; the same stage if the event means nothing there. */
export function nextStage(stage: Stage, type: StageEvent): Stage {
  for (const move of known) if (move.from === stage && move.type === type) return move.to;
  const to = transition(stageMachine, stageMachine.resolveState({ value: stage }), { type })[0].value as Stage;
  known.push({ from: stage, type, to });
  return to;
}
