import type { Draft, RobotId } from '@teamgraph/core';
import { hasSameRoles, type Run } from './runs.ts';

/** The search looks at this many runs at a time, so that its work grows only as fast as the task. */
const MAX_RUNS_AT_ONCE = 16;

/** What one crew does, in order. */
export interface Lane {
  readonly crew: readonly RobotId[];
  runs: Run[];
}

/** When a crew would be done with its runs, from the steps of each run after each other. */
function endStepModel(lanes: readonly Lane[], newDraft: () => Draft): (lane: Lane, runs: readonly Run[]) => number {
  const runs = lanes.flatMap((lane) => lane.runs);
  const { crew: probe } = lanes[0] as Lane;
  const tailSteps = new Map<Run, number>();
  const headSteps = new Map<Run | Lane, Map<Run, number>>();
  const measureHeads = (from: Run | Lane, draft: Draft, crew: Lane['crew'], fromStep: number): void => {
    headSteps.set(from, new Map(runs.map((run) => [run, draft.cost(run.jobs[0], crew) - fromStep])));
  };
  const start = newDraft();
  for (const lane of lanes) measureHeads(lane, start, lane.crew, 0);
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
  return (lane, sequence) =>
    sequence.reduce(
      (steps, run, at) =>
        steps + (headSteps.get(sequence[at - 1] ?? lane)?.get(run) as number) + (tailSteps.get(run) as number),
      0,
    );
}

/** What two lanes' runs can become by moving one run, or by trading one for another. The lanes may be the same. */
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

function improve(lanes: readonly Lane[], newDraft: () => Draft): boolean {
  const endStep = endStepModel(lanes, newDraft);
  // A high power lets the last crew to finish count most, and the others still count.
  const badness = (lane: Lane, runs: readonly Run[]): number => endStep(lane, runs) ** 6;
  const improvePair = (a: Lane, b: Lane): boolean => {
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
  while (lanes.some((a) => lanes.some((b) => improvePair(a, b)))) moves++;
  return moves > 0;
}

/**
 * Where crews have several runs queued, trades and reorders the runs until the last crew can finish no sooner. The
 * runs must be free of each other. True if anything moved.
 */
export function balance(lanes: readonly Lane[], newDraft: () => Draft): boolean {
  const groups: { lanes: Lane[]; runs: Run[] }[] = [];
  for (const lane of lanes) {
    const [first] = lane.runs;
    const isAlike = (run: Run): boolean => hasSameRoles(run.jobs[0], (first as Run).jobs[0]);
    if (!lane.runs.every(isAlike)) continue;
    const group = groups.findLast(({ runs }) => isAlike(runs[0] as Run));
    if (group && group.runs.length + lane.runs.length <= MAX_RUNS_AT_ONCE) {
      group.lanes.push(lane);
      group.runs.push(...lane.runs);
    } else groups.push({ lanes: [lane], runs: [...lane.runs] });
  }
  return groups.filter((group) => group.runs.length > group.lanes.length && improve(group.lanes, newDraft)).length > 0;
}
