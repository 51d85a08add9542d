export { isDescribed, jobsNamed, namesOf, THIS_TASK } from './described.ts';
export { DO_JOB, jobSignatures, PARTNER } from './offers.ts';
export { describeRequest, REQUEST_TITLES } from './request.ts';
export { type Scope, scopeOf } from './scope.ts';
export * from './terms.ts';
export { wordPattern } from './word-pattern.ts';
