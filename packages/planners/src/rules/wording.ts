import { type Intent, isSameIntent } from '@teamgraph/core';

/** Whether two lists of intents say the same, robots included. */
export function isSameStatement(a: readonly Intent[], b: readonly Intent[]): boolean {
  const isIn = (intent: Intent): boolean =>
    b.some((other) => isSameIntent(intent, other) && String(intent.robots) === String(other.robots));
  return a.length === b.length && a.every(isIn);
}

const VERBS = { claim: 'takes', assign: 'is to do', release: 'is off' };

/** The free text that goes beside the intents. */
export function describeIntents(intents: readonly Intent[]): string {
  let text = '';
  intents.forEach(({ kind, agent, job }, index) => {
    const last = intents[index - 1];
    const goesOn = last?.kind === kind && last.agent === agent;
    text += goesOn ? `, ${job}` : `${last ? '. ' : ''}${agent} ${VERBS[kind]} ${job}`;
  });
  return `${text || 'No job here'}.`;
}
