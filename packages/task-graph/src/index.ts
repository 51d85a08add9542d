export { versionsMadeBy } from './batch.ts';
export { TaskGraph } from './task-graph.ts';
export type * from './types.ts';
