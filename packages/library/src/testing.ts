export * from '@teamgraph/episodes/check';
export type { Trial } from '@teamgraph/testing';
