export {
  type CheckFailure,
  type CheckOptions,
  type CheckReport,
  checkEnvironment,
  checkPattern,
  type EnvironmentCheckOptions,
  formatCheck,
  type PatternCheckOptions,
} from '@teamgraph/episodes/check';
export type { Trial } from '@teamgraph/testing';
