export * from '@teamgraph/experiments/check';
export type { Trial } from '@teamgraph/testing';
