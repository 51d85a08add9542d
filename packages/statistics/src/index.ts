// Nothing in this package imports from Node, so that the report page can run it.
export * from './contests.ts';
export * from './cut-short.ts';
export { withHiddenAxes } from './hidden-axes.ts';
export { ALPHA, type Interval, RatioEstimator } from './intervals.ts';
export * from './metric-styles.ts';
export * from './pairing.ts';
export * from './ranking.ts';
export * from './samples.ts';
export * from './standings.ts';
export * from './summary.ts';
export * from './table-options.ts';
export * from './table-text.ts';
export * from './tables.ts';
