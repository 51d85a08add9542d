import type { JobId } from '../contracts/json.ts';
import { type Intent, isSameIntent } from '../contracts/message.ts';
import type { Observation } from '../contracts/observation.ts';

/** Dates each intent: one that is said again keeps the time at which it was first said. */
export function dated(intents: readonly Intent[], known: readonly Intent[], seconds: number): Intent[] {
  return intents.map((intent) => {
    if (intent.sinceSeconds !== undefined) return intent;
    const { kind, job, agent, robots } = intent;
    return {
      kind,
      job,
      agent,
      robots,
      sinceSeconds: known.find((other) => isSameIntent(intent, other))?.sinceSeconds ?? seconds,
    };
  });
}

/** The claims and assignments that still stand, out of all that were heard. */
export class Ledger {
  readonly #byJob = new Map<JobId, Intent[]>();

  /** Takes in the intents of one message or post. Its assignments of a job replace the earlier ones. */
  add(intents: readonly Intent[]): void {
    for (const { kind, job } of intents) {
      if (kind === 'assign') this.#drop(job, (other) => other.kind === 'assign');
    }
    for (const intent of intents) {
      const isRelease = intent.kind === 'release';
      const kept = this.#drop(intent.job, (other) =>
        isRelease ? other.agent === intent.agent : isSameIntent(other, intent),
      );
      if (!isRelease) kept.push(intent);
    }
  }

  /** Those on jobs that the agent knows to be unfinished. The others have lapsed, and are forgotten. */
  standing(observation: Observation): Intent[] {
    const standing: Intent[] = [];
    for (const [job, intents] of this.#byJob) {
      if (observation.job(job)) standing.push(...intents);
      else this.#byJob.delete(job);
    }
    return standing;
  }

  #drop(job: JobId, isDropped: (intent: Intent) => boolean): Intent[] {
    const kept = this.#byJob.get(job)?.filter((intent) => !isDropped(intent)) ?? [];
    this.#byJob.set(job, kept);
    return kept;
  }
}
