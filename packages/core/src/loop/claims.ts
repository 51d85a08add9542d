import type { JobId } from '../contracts/json.ts';
import { type Intent, isSameIntent } from '../contracts/message.ts';
import type { Observation } from '../contracts/observation.ts';
import { mapped } from '../mapped.ts';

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
  return mapped(intents, (intent) => {
    if (!isWellFormed(intent)) {
      const form =
        "{ kind: 'claim', 'assign' or 'release', job, agent }, with ids as job and agent, and robots as a list";
      throw new TypeError(`an intent is ${form}, not ${JSON.stringify(intent)?.slice(0, 120)}`);
    }
    if (intent.sinceSeconds !== undefined) return intent;
    const { kind, job, agent, robots } = intent;
    const sinceSeconds = known.find((other) => isSameIntent(intent, other))?.sinceSeconds ?? seconds;
    return { kind, job, agent, robots, sinceSeconds };
  });
}

/** The claims and assignments that still stand, out of all that were heard. */
export class Claims {
  readonly #byJob = new Map<JobId, readonly Intent[]>();

  /** Takes in the intents of one message or post. Its assignments of a job replace the earlier ones. */
  add(intents: readonly Intent[]): void {
    for (const { kind, job } of intents) {
      if (kind === 'assign')
        this.#byJob.set(
          job,
          this.#without(job, (old) => old.kind === kind),
        );
    }
    for (const intent of intents) {
      const { kind, job, agent } = intent;
      const rest = this.#without(job, (old) => old.agent === agent && (kind === 'release' || old.kind === kind));
      if (kind !== 'release') rest.push(intent);
      this.#byJob.set(job, rest);
    }
  }

  /** Those on jobs that the agent knows to be unfinished. The others have lapsed, and are forgotten. */
  standing(observation: Observation): Intent[] {
    const standing: Intent[] = [];
    this.#byJob.forEach((intents, job) => {
      if (observation.job(job)) for (const intent of intents) standing.push(intent);
      else this.#byJob.delete(job);
    });
    return standing;
  }

  #without(job: JobId, isReplaced: (intent: Intent) => boolean): Intent[] {
    return this.#byJob.get(job)?.filter((intent) => !isReplaced(intent)) ?? [];
  }
}
