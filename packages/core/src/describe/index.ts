export { describeRequest } from './request.ts';
export { requestedJobs } from './work.ts';
