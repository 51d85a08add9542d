// What it takes to read a trace. Nothing here imports from Node, so that a page can run it.
export { formatAction, WAIT, WAIT_UNTIL } from '../contracts/action.ts';
export { callsOf } from '../contracts/planner.ts';
export * from './events.ts';
export * from './metrics.ts';
