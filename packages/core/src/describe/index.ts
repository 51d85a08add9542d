export { describeRequest, REQUEST_TITLES } from './request.ts';
export * from './terms.ts';
export { wordPattern } from './word-pattern.ts';
export { requestedJobs } from './work.ts';
