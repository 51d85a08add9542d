export { describeEvent } from './describe-event.ts';
export { MAX_LEAD_UP_EVENTS } from './recording.ts';
export { type Search, type Suite, searchForViolations } from './search.ts';
export { environmentSuite, patternSuite } from './suites.ts';
export type { Finding, Trial, Verdict, Violation } from './types.ts';
