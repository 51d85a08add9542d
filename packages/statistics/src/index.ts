// Nothing under this folder imports from Node, so that the report page can run it.
export { ALPHA } from './bootstrap.ts';
export * from './compare.ts';
export * from './metric-styles.ts';
export * from './samples.ts';
export * from './summary.ts';
export * from './table-text.ts';
export * from './tables.ts';
