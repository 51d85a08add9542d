import { type Fact, JOB_FACT, type JobId, jobFact, type RobotId } from '@teamgraph/core';
import type { Shift, Whereabouts } from './state.ts';

/** What one team has seen or been told. */
export class Beliefs {
  readonly doneSteps = new Map<JobId, number>();
  /** The jobs that it has seen under way. */
  readonly shifts = new Map<JobId, Shift>();
  /** Its robots that are out of contact: where each was last, and what it has to report. */
  readonly absent = new Map<RobotId, { readonly last: Whereabouts; readonly sightings: (() => void)[] }>();

  get facts(): Fact[] {
    return [...this.doneSteps].map(([job, step]) => jobFact(job, 'done', step));
  }

  /** How many jobs it knows to be done or under way. */
  startedCount(step: number): number {
    let count = this.doneSteps.size;
    for (const [job, { endStep }] of this.shifts) if (endStep > step && !this.doneSteps.has(job)) count++;
    return count;
  }

  /** Records what a robot sees, now or when it is in contact again. */
  see(robot: RobotId, record: () => void): void {
    const absent = this.absent.get(robot);
    if (absent) absent.sightings.push(record);
    else record();
  }

  setContact(robot: RobotId, isInContact: boolean, last: Whereabouts): void {
    const absent = this.absent.get(robot);
    if (isInContact) {
      this.absent.delete(robot);
      for (const record of absent?.sightings ?? []) record();
    } else if (!absent) this.absent.set(robot, { last, sightings: [] });
  }

  /** True if it is news. */
  noteDone(job: JobId, step: number): boolean {
    if (this.doneSteps.has(job)) return false;
    this.doneSteps.set(job, step);
    return true;
  }

  learn(facts: readonly Fact[], isJob: (id: string) => boolean): Fact[] {
    return facts.filter(
      ({ kind, subject, value, step }) =>
        kind === JOB_FACT && value === 'done' && isJob(subject) && this.noteDone(subject, step),
    );
  }
}
