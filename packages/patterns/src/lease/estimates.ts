import { type Crew, type Draft, type Job, membersOf, type ScheduledAction, wait } from '@teamgraph/core';

/**
 * A draft for the whole fleet. A world writes no actions for other teams' robots, so each job that is added gives one
 * stand-in, which says when its last action starts and ends.
 */
export class Estimates implements Draft {
  readonly #draft: Draft;
  readonly #isBarred: (job: Job, crew: Crew) => boolean;
  readonly waitsForPredecessors: boolean | undefined;

  constructor(draft: Draft, isBarred: (job: Job, crew: Crew) => boolean) {
    this.#draft = draft;
    this.#isBarred = isBarred;
    this.waitsForPredecessors = draft.waitsForPredecessors;
  }

  cost(job: Job, crew: Crew): number {
    return this.#isBarred(job, crew) ? Infinity : this.#draft.cost(job, crew);
  }

  add(job: Job, crew: Crew): ScheduledAction[] {
    const endStep = this.cost(job, crew);
    if (endStep === Infinity) return [];
    this.#draft.add(job, crew);
    // Doing it again on the spot takes just its last action.
    const steps = this.waitsForPredecessors ? this.cost(job, crew) - endStep : 0;
    const startStep = Number.isFinite(steps) ? endStep - steps : endStep;
    return [{ robot: membersOf(crew)[0] ?? '', action: wait(1), startStep, endStep }];
  }

  closing(robot: string): readonly ScheduledAction[] {
    return this.#draft.closing?.(robot) ?? [];
  }
}
