import type { Stage } from '@teamgraph/core';
import type { Span, Turn } from './lanes.ts';
import type { EpisodeModel } from './model.ts';
import { overlapping } from './timed.ts';

export interface Blame {
  readonly turn: Turn;
  /** Its part of the wait. Time in which several were deciding is shared evenly. */
  shareMs: number;
}

/** The turns that kept an agent in W, the costliest first. */
export function blameFor(model: EpisodeModel, wait: Span): Blame[] {
  const endMs = model.endOf(wait);
  const blames = [...model.agents.values()].flatMap(({ turns }) =>
    overlapping(turns, wait.startMs, endMs).map((turn) => ({ turn, shareMs: 0 })),
  );
  const edges = blames
    .flatMap((blame) => [
      { timeMs: Math.max(blame.turn.startMs, wait.startMs), change: 1, blame },
      { timeMs: Math.min(blame.turn.endMs, endMs), change: -1, blame },
    ])
    .sort((a, b) => a.timeMs - b.timeMs);
  let deciding = 0;
  let nowMs = wait.startMs;
  // The share of one who had been deciding since the wait began.
  let fullShareMs = 0;
  for (const { timeMs, change, blame } of edges) {
    if (deciding > 0) fullShareMs += (timeMs - nowMs) / deciding;
    nowMs = timeMs;
    deciding += change;
    blame.shareMs -= change * fullShareMs;
  }
  return blames.filter(({ shareMs }) => shareMs > 0).sort((a, b) => b.shareMs - a.shareMs);
}

/** The longest stays in a stage. */
export function costliest(model: EpisodeModel, stage: Stage, count: number): Span[] {
  return [...model.agents.values()]
    .flatMap(({ spans }) => spans.filter((span) => span.stage === stage && model.durationOf(span) > 0))
    .sort((a, b) => model.durationOf(b) - model.durationOf(a))
    .slice(0, count);
}
