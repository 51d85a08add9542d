export { describeRequest, REQUEST_TITLES } from './request.ts';
export { requestedJobs } from './work.ts';
