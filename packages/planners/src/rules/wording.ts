import { type Intent, isSameIntent } from '@teamgraph/core';

function namesSameRobots({ robots: a }: Intent, { robots: b }: Intent): boolean {
  if (!a || !b || a.length !== b.length) return a === b;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

function states(intents: readonly Intent[], intent: Intent): boolean {
  for (const other of intents) if (isSameIntent(intent, other) && namesSameRobots(intent, other)) return true;
  return false;
}

/** Whether two lists of intents say the same, robots included. */
export function isSameStatement(a: readonly Intent[], b: readonly Intent[]): boolean {
  if (a.length !== b.length) return false;
  for (const intent of a) if (!states(b, intent)) return false;
  return true;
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
  const intents: Intent[] = [];
  for (const old of said) {
    if (!findIntent(standing, old)) intents.push({ kind: 'release', job: old.job, agent: old.agent });
  }
  for (const intent of standing) intents.push(intent);
  return { text: describeIntents(intents), intents };
}

function findIntent(intents: readonly Intent[], wanted: Intent): Intent | undefined {
  for (const intent of intents) if (isSameIntent(intent, wanted)) return intent;
  return undefined;
}
