import type { Intent } from '../contracts/message.ts';
import type { RobotReport } from '../contracts/observation.ts';

/** In quotes and on one line, so that what an agent wrote cannot pass for another line of the request. */
export function quote(text: string): string {
  return JSON.stringify(text);
}

/** The parts that have any text, joined. */
export function joinParts(separator: string, parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}

/** `after j1, j2`, or nothing for an empty list. */
export function labelled(label: string, items: readonly string[] | undefined): string | undefined {
  return items?.length ? `${label} ${items.join(', ')}` : undefined;
}

export function describeWhereabouts({ place, positionMetres, holding, broken }: RobotReport, isExact = true): string {
  const position =
    isExact && positionMetres && `(${positionMetres.map((metres) => Number(metres.toFixed(1))).join(',')})`;
  return joinParts(' ', [`in ${place}`, position, labelled('with', holding), broken && 'broken down']);
}

const INTENT_VERBS = { claim: 'claims', assign: 'is assigned', release: 'gives up' } as const;

/** `agent_1 claims j1, j2 with drone_1`: intents that differ only in their job share a phrase. */
export function describeIntents(intents: readonly Intent[]): string[] {
  const phrases = new Map<string, { subject: string; rest: string; jobs: Set<string> }>();
  for (const { kind, agent, job, robots, sinceSeconds } of intents) {
    const subject = `${agent} ${INTENT_VERBS[kind]}`;
    const since = sinceSeconds !== undefined && `since ${Math.round(sinceSeconds)} s`;
    const rest = joinParts(' ', [labelled('with', robots), since]);
    const phrase = phrases.get(subject + rest) ?? { subject, rest, jobs: new Set<string>() };
    phrase.jobs.add(job);
    phrases.set(subject + rest, phrase);
  }
  return [...phrases.values()].map(({ subject, rest, jobs }) => joinParts(' ', [labelled(subject, [...jobs]), rest]));
}
