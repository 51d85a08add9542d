import type { Intent } from '@teamgraph/core';

export function isSameIntent(a: Intent, b: Intent): boolean {
  return a.kind === b.kind && a.job === b.job && a.agent === b.agent;
}

/** Whether two lists of intents say the same, robots included. */
export function isSameStatement(a: readonly Intent[], b: readonly Intent[]): boolean {
  const isIn = (intent: Intent): boolean =>
    b.some((other) => isSameIntent(intent, other) && String(intent.robots) === String(other.robots));
  return a.length === b.length && a.every(isIn);
}

/** The free text that goes beside the intents. */
export function describeIntents(intents: readonly Intent[]): string {
  const verbs = { claim: 'takes', assign: 'is to do', release: 'is off' };
  const jobsByPhrase = new Map<string, string[]>();
  for (const { kind, agent, job } of intents) {
    const phrase = `${agent} ${verbs[kind]}`;
    jobsByPhrase.set(phrase, [...(jobsByPhrase.get(phrase) ?? []), job]);
  }
  return [...jobsByPhrase].map(([phrase, jobs]) => `${phrase} ${jobs.join(', ')}.`).join(' ') || 'No job here.';
}
