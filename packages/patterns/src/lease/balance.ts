import type { Draft, RobotId } from '@teamgraph/core';
import { hasSameRoles, type Run } from './runs.ts';

/** The search looks at this many runs at a time, so that its work grows only as fast as the task. */
const MAX_RUNS_AT_ONCE = 16;

/** What one crew does, in order. */
export interface CrewQueue {
  readonly crew: readonly RobotId[];
  runs: Run[];
}

/** When a crew would be done with its runs, from the steps of each run after each other. */
function endStepModel(
  queues: readonly CrewQueue[],
  newDraft: () => Draft,
): (queue: CrewQueue, runs: readonly Run[]) => number {
  const runs = queues.flatMap((queue) => queue.runs);
  const { crew: probe } = queues[0] as CrewQueue;
  const tailSteps = new Map<Run, number>();
  const headSteps = new Map<Run | CrewQueue, Map<Run, number>>();
  const measureHeads = (from: Run | CrewQueue, draft: Draft, crew: CrewQueue['crew'], fromStep: number): void => {
    headSteps.set(from, new Map(runs.map((run) => [run, draft.cost(run.jobs[0], crew) - fromStep])));
  };
  const start = newDraft();
  for (const queue of queues) measureHeads(queue, start, queue.crew, 0);
  for (const run of runs) {
    const draft = newDraft();
    const headEndStep = draft.cost(run.jobs[0], probe);
    let endStep = 0;
    for (const job of run.jobs) {
      // The actions of the agent's own robots are timed more closely than a cost is.
      endStep = Math.max(draft.cost(job, probe), ...draft.add(job, probe).map((action) => action.endStep));
    }
    tailSteps.set(run, endStep - headEndStep);
    measureHeads(run, draft, probe, endStep);
  }
  return (queue, sequence) =>
    sequence.reduce(
      (steps, run, at) =>
        steps + (headSteps.get(sequence[at - 1] ?? queue)?.get(run) as number) + (tailSteps.get(run) as number),
      0,
    );
}

/** What two queues' runs can become by moving one run, or by trading one for another. The queues may be the same. */
function* rearrangements(from: readonly Run[], to: readonly Run[]): Generator<[Run[], Run[]]> {
  for (const [index, run] of from.entries()) {
    const left = from.toSpliced(index, 1);
    const target = from === to ? left : to;
    for (let at = 0; at <= target.length; at++) {
      const grown = target.toSpliced(at, 0, run);
      yield [from === to ? grown : left, grown];
      if (from === to || at === target.length) continue;
      for (let back = 0; back <= left.length; back++) yield [left.toSpliced(back, 0, to[at] as Run), to.with(at, run)];
    }
  }
}

function improve(queues: readonly CrewQueue[], newDraft: () => Draft): boolean {
  const endStep = endStepModel(queues, newDraft);
  // A high power lets the last crew to finish count most, and the others still count.
  const badness = (queue: CrewQueue, runs: readonly Run[]): number => endStep(queue, runs) ** 6;
  const improvePair = (a: CrewQueue, b: CrewQueue): boolean => {
    const before = badness(a, a.runs) + badness(b, b.runs);
    let best = before;
    for (const [aRuns, bRuns] of rearrangements(a.runs, b.runs)) {
      const after = badness(a, aRuns) + badness(b, bRuns);
      if (!(after < best)) continue;
      best = after;
      [a.runs, b.runs] = [aRuns, bRuns];
    }
    return best < before;
  };
  let moves = 0;
  while (queues.some((a) => queues.some((b) => improvePair(a, b)))) moves++;
  return moves > 0;
}

/**
 * Where crews have several runs queued, trades and reorders the runs until the last crew can finish no sooner. The
 * runs must be free of each other. True if anything moved.
 */
export function balance(queues: readonly CrewQueue[], newDraft: () => Draft): boolean {
  const groups: { queues: CrewQueue[]; runs: Run[] }[] = [];
  for (const queue of queues) {
    const [first] = queue.runs;
    const isAlike = (run: Run): boolean => hasSameRoles(run.jobs[0], (first as Run).jobs[0]);
    if (!queue.runs.every(isAlike)) continue;
    const group = groups.findLast(({ runs }) => isAlike(runs[0] as Run));
    if (group && group.runs.length + queue.runs.length <= MAX_RUNS_AT_ONCE) {
      group.queues.push(queue);
      group.runs.push(...queue.runs);
    } else groups.push({ queues: [queue], runs: [...queue.runs] });
  }
  return (
    groups.filter((group) => group.runs.length > group.queues.length && improve(group.queues, newDraft)).length > 0
  );
}
