import type { Episode, Json, TraceEvent } from '@teamgraph/core';

/** One episode that a check runs. */
export interface Trial {
  readonly env: string;
  readonly task: string;
  readonly pattern: string;
  readonly robots: number;
  readonly seed: number;
}

/** A broken invariant. */
export interface Finding {
  /** Stable, such as `DEADLOCK` or `STARVED_AGENT`. */
  readonly code: string;
  readonly message: string;
  /** A weakness that a sound pattern may have. It is reported, and the check still passes. */
  readonly isWarning?: boolean;
  /** The events that led to it, oldest first. */
  readonly events: readonly TraceEvent[];
  /** Where two runs that should be equal part ways: the next event of each, or `null` if it had none. */
  readonly difference?: { readonly index: number; readonly first: Json; readonly second: Json };
  /** Of the plug-in's code that is at fault, where that is known. */
  readonly stack?: string;
}

/** Runs the episode, in whatever way shows whether one invariant holds. */
export type Invariant = (episode: Episode) => Promise<Finding | undefined>;

export interface Violation extends Finding {
  /** The smallest case found that breaks it. */
  readonly trial: Trial;
}

export interface Verdict {
  /** How many cases were tried, without those of shrinking. */
  readonly trials: number;
  /** One for each code. */
  readonly violations: readonly Violation[];
}
