import type { Sample } from '../src/index.ts';

/** One episode for each value, which is its `steps`, with seeds from 1. */
export const samples = (values: number[], more: Partial<Sample> = {}): Sample[] =>
  values.map((steps, index) => ({
    ...{ env: 'e', task: 't', robots: 3, pattern: 'a', planner: 'rules', seed: index + 1, end: 'completed' as const },
    metrics: { steps },
    ...more,
  }));
