import { type Intent, isSameIntent } from '@teamgraph/core';

/** Whether two lists of intents say the same, robots included. */
export function isSameStatement(a: readonly Intent[], b: readonly Intent[]): boolean {
  const isInB = (intent: Intent): boolean =>
    b.some((other) => isSameIntent(intent, other) && intent.robots?.join() === other.robots?.join());
  return a.length === b.length && a.every(isInB);
}

const VERBS = { claim: 'takes', assign: 'is to do', release: 'is off' };

/** The free text that goes beside the intents. */
function describeIntents(intents: readonly Intent[]): string {
  let text = '';
  let last: Intent | undefined;
  for (const intent of intents) {
    const { kind, agent, job } = intent;
    const goesOn = last?.kind === kind && last.agent === agent;
    text += goesOn ? `, ${job}` : `${last ? '. ' : ''}${agent} ${VERBS[kind]} ${job}`;
    last = intent;
  }
  return `${text || 'No job here'}.`;
}

/** A message or post: what the agent gives up of what it had said, and then all that stands. */
export function statement(said: readonly Intent[], standing: readonly Intent[]): { text: string; intents: Intent[] } {
  const givenUp = said.filter((old) => !standing.some((intent) => isSameIntent(intent, old)));
  const intents = [...givenUp.map(({ job, agent }): Intent => ({ kind: 'release', job, agent })), ...standing];
  return { text: describeIntents(intents), intents };
}
