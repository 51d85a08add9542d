import { median } from 'simple-statistics';

/** One measured figure. */
export interface Row {
  feature: string;
  /** The input, such as `1,000 tasks`. */
  size: string;
  value: number;
  unit: string;
  /** What the figure should be, in words. */
  target?: string;
  met?: boolean;
}

/** What each `benchmarks/NAME.ts` exports by default. */
export type Benchmark = () => Promise<Row[]>;

export interface RepeatOptions {
  /** Default 5. */
  runs?: number;
  /** Runs made first and not counted. Default 1. */
  warmUps?: number;
}

/** The median of a figure that `sample` measures by itself, which lets it leave its set-up out. */
export async function medianOf(
  sample: () => number | Promise<number>,
  { runs = 5, warmUps = 1 }: RepeatOptions = {},
): Promise<number> {
  const samples: number[] = [];
  for (let run = 0; run < warmUps + runs; run++) samples.push(await sample());
  return median(samples.slice(warmUps));
}

/** Wall-clock milliseconds of one run of `work`. */
export async function elapsedMs(work: () => unknown): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

/** The median wall-clock milliseconds of repeated runs of `work`. */
export function medianMs(work: () => unknown, options?: RepeatOptions): Promise<number> {
  return medianOf(() => elapsedMs(work), options);
}

/** Megabytes of live heap. `run.ts` starts each benchmark with `--expose-gc`. */
export function liveHeapMb(): number {
  if (!globalThis.gc) throw new Error('Measuring memory needs --expose-gc: use `npm run benchmark -- NAME`.');
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

/** `count(1000, 'tasks')` is `1,000 tasks`. */
export function count(amount: number, things: string): string {
  return `${amount.toLocaleString('en-US')} ${things}`;
}
