import type { Conflict, GraphResult, ReplicaEntry } from './types.ts';

/** What a caller may have built on. A refusal's words, and the version that a known key has reached, are no part. */
function outcomeOf(result: GraphResult): string {
  if (!result.ok) return 'refused';
  return result.existed ? 'existed' : result.made.map(({ task }) => task).join(' ');
}

function describeOutcome(result: GraphResult): string {
  if (!result.ok) return `was refused after all (${result.code}): ${result.message}`;
  const tasks = result.made.map(({ task }) => task).join(', ');
  if (result.existed) return `changed nothing after all: another replica had opened ${tasks} first.`;
  return result.forked
    ? `met an earlier write to the same version, and was forked into ${tasks}.`
    : 'stands after all.';
}

/** The conflict to tell `replica` of, if the entry is its own or leases it a task, and the outcome has changed. */
export function conflictOf<S, T>(
  replica: string,
  entry: ReplicaEntry<S, T>,
  before: GraphResult<S, T>,
  after: GraphResult<S, T>,
): Conflict<S, T> | undefined {
  const { header, call, stamp } = entry;
  const isConcerned = header.replica === replica || (call.op === 'lease' && call.holder === replica);
  if (!isConcerned || outcomeOf(before) === outcomeOf(after)) return undefined;
  const message = `The ${call.op} by ${stamp.author} at step ${stamp.step} ${describeOutcome(after)}`;
  return { entry, before, after, message };
}
