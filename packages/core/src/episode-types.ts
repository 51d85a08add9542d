import type { Environment, Task } from './contracts/environment.ts';
import type { Metric } from './contracts/metric.ts';
import type { Pattern } from './contracts/pattern.ts';
import type { Planner } from './contracts/planner.ts';
import type { FullSettings, Settings } from './settings.ts';
import type { EpisodeEnd, EpisodeIdentity, JobDiagnosis, Stop, TraceEvent } from './trace/events.ts';
import type { Metrics } from './trace/metrics.ts';

export const RESULT_FORMAT = 1;
/** Raise it whenever the loop would give another result for the same settings. */
export const LOOP_VERSION = 1;

/** One episode, with every plug-in loaded. */
export interface Episode {
  readonly environment: Pick<Environment, 'name' | 'version' | 'metrics'>;
  readonly task: Task;
  readonly pattern: Pattern;
  readonly patternOptions?: Readonly<Record<string, unknown>>;
  readonly planner: Planner;
  /** The task's default when left out. */
  readonly robots?: number;
  /** 1 when left out. */
  readonly seed?: number;
  readonly settings?: Settings;
  readonly metrics?: readonly Metric[];
  /** Gets every event, in order. */
  readonly onEvent?: (event: TraceEvent) => void;
  /** Whether events also hold what agents were shown, models' prompts and replies, and scenes. */
  readonly fullTrace?: boolean;
  /** Cancels the episode, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

export interface EpisodeResult extends EpisodeIdentity {
  readonly format: number;
  readonly end: EpisodeEnd;
  /** For `budget`, `deadlock` and `error`. */
  readonly stop?: Stop;
  /** Unless it completed or ended in an error: why each ready job was left, and the jobs that were lost. */
  readonly diagnosis?: readonly JobDiagnosis[];
  /** For an error that a plug-in threw: its stack. It is kept out of the trace, which is the same on every machine. */
  readonly stack?: string;
  readonly metrics: Metrics;
  readonly settings: FullSettings;
  readonly patternOptions: unknown;
  readonly plannerSettings: Planner['settings'];
  readonly versions: {
    readonly loop: number;
    readonly env: number;
    readonly pattern: number;
    readonly planner: number;
  };
}
