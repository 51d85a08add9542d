import type { AgentId, JobId } from '../contracts/json.ts';
import { type Intent, isSameIntent } from '../contracts/message.ts';
import type { Observation } from '../contracts/observation.ts';

function isWellFormed(intent: Intent | undefined): boolean {
  if (intent?.kind !== 'claim' && intent?.kind !== 'assign' && intent?.kind !== 'release') return false;
  return (
    typeof intent.job === 'string' &&
    typeof intent.agent === 'string' &&
    (!intent.robots || Array.isArray(intent.robots))
  );
}

/** Checks and dates each intent: one that is said again keeps the time at which it was first said. */
export function dated(intents: readonly Intent[], known: readonly Intent[], seconds: number): Intent[] {
  const all: Intent[] = [];
  for (const intent of intents) {
    if (!isWellFormed(intent)) {
      const form =
        "{ kind: 'claim', 'assign' or 'release', job, agent }, with ids as job and agent, and robots as a list";
      throw new TypeError(`an intent is ${form}, not ${JSON.stringify(intent)?.slice(0, 120)}`);
    }
    const { kind, job, agent, robots, sinceSeconds } = intent;
    if (sinceSeconds !== undefined) all.push(intent);
    else all.push({ kind, job, agent, robots, sinceSeconds: firstSaidSeconds(intent, known) ?? seconds });
  }
  return all;
}

function firstSaidSeconds(intent: Intent, known: readonly Intent[]): number | undefined {
  for (const other of known) if (isSameIntent(intent, other)) return other.sinceSeconds;
  return undefined;
}

/** Takes out, in place, the intents of this kind and agent. Whichever is left out may be any. */
function drop(intents: Intent[], kind: Intent['kind'] | undefined, agent: AgentId | undefined): void {
  let kept = 0;
  for (const intent of intents) {
    if (intent.kind !== (kind ?? intent.kind) || intent.agent !== (agent ?? intent.agent)) intents[kept++] = intent;
  }
  while (intents.length > kept) intents.pop();
}

/** The claims and assignments that still stand, out of all that were heard. */
export class Ledger {
  readonly #byJob = new Map<JobId, Intent[]>();

  /** Takes in the intents of one message or post. Its assignments of a job replace the earlier ones. */
  add(intents: readonly Intent[]): void {
    for (const { kind, job } of intents) if (kind === 'assign') drop(this.#on(job), kind, undefined);
    for (const intent of intents) {
      const { kind, job, agent } = intent;
      const standing = this.#on(job);
      drop(standing, kind === 'release' ? undefined : kind, agent);
      if (kind !== 'release') standing.push(intent);
    }
  }

  /** Those on jobs that the agent knows to be unfinished. The others have lapsed, and are forgotten. */
  standing(observation: Observation): Intent[] {
    const standing: Intent[] = [];
    if (this.#byJob.size === 0) return standing;
    for (const job of this.#byJob.keys()) {
      if (!observation.job(job)) this.#byJob.delete(job);
      else for (const intent of this.#on(job)) standing.push(intent);
    }
    return standing;
  }

  #on(job: JobId): Intent[] {
    let intents = this.#byJob.get(job);
    if (!intents) {
      intents = [];
      this.#byJob.set(job, intents);
    }
    return intents;
  }
}
