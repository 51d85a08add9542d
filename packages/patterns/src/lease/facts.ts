import type { Agent, AgentId, Fact, Job } from '@teamgraph/core';
import type { Memory, Work } from './memory.ts';

const keyOf = ({ kind, subject }: Fact): string => `${kind} ${subject}`;
const textOf = ({ value }: Fact): string => JSON.stringify(value);

/** Notes that the other agent has these facts, whoever told whom. */
export function noteShared({ sharedFacts }: Memory, other: AgentId, facts: readonly Fact[] = []): void {
  const shared = sharedFacts.get(other) ?? new Map<string, string>();
  for (const fact of facts) shared.set(keyOf(fact), textOf(fact));
  sharedFacts.set(other, shared);
}

/** Remembers the jobs that are known now, since an observation forgets what a finished one used. */
export function noteJobs({ observation }: Agent, { knownJobs }: Memory): void {
  if (observation.facts) for (const job of observation.jobs) knownJobs.set(job.id, job);
}

/** The facts to send with a team's work: all that it lacks, but for those about things that only others' jobs concern. */
export function factsFor({ observation }: Agent, memory: Memory, team: AgentId, work: Work): Fact[] | undefined {
  if (!observation.facts) return undefined;
  const { knownJobs, sharedFacts } = memory;
  const things = new Set([...knownJobs.values()].flatMap(({ uses }) => uses));
  const own = work.bookings.flatMap(([id]): Job | [] => knownJobs.get(id) ?? []);
  const isOfUse = ({ subject }: Fact): boolean =>
    knownJobs.has(subject) ||
    !things.has(subject) ||
    own.some(({ uses, goal }) => uses.includes(subject) || goal.includes(subject));
  const facts = observation.facts.filter(
    (fact) => sharedFacts.get(team)?.get(keyOf(fact)) !== textOf(fact) && isOfUse(fact),
  );
  noteShared(memory, team, facts);
  return facts;
}
