import { fileURLToPath } from 'node:url';
import { type Environment, InputError, type Pattern } from '@teamgraph/core';
import { runCheckIsolated } from './isolated.ts';
import type { CheckKind, CheckReport, EnvironmentCheckOptions, PatternCheckOptions } from './report.ts';
import { checkJob, runCheck } from './run-check.ts';

export {
  type CheckFailure,
  type CheckOptions,
  type CheckReport,
  type EnvironmentCheckOptions,
  formatCheck,
  type PatternCheckOptions,
} from './report.ts';

async function check(
  kind: CheckKind,
  given: string | URL | Pattern | Environment,
  { onTrial, ...options }: PatternCheckOptions | EnvironmentCheckOptions,
): Promise<CheckReport> {
  const subject = given instanceof URL ? fileURLToPath(given) : given;
  const [expected, definer] = kind === 'env' ? ['environment', 'defineEnvironment'] : ['pattern', 'definePattern'];
  if (typeof subject !== 'string' && subject?.kind !== expected) {
    throw new InputError(`the ${expected} to check must be a name, a file, or what ${definer}() returns`);
  }
  const job = checkJob(kind, subject, options);
  // An object cannot be handed to another thread.
  const canMove = typeof subject === 'string' && typeof job.options.env !== 'object';
  if (canMove) return runCheckIsolated({ ...job, subject }, onTrial);
  return runCheck(job, { onTrial: ({ trial }) => onTrial?.(trial) });
}

/**
 * Runs a pattern over seeds, team sizes and both worlds. A broken invariant is a failure in the report; bad input, such
 * as a file that does not load, rejects. Given a file, it also survives a pattern that never returns.
 */
export function checkPattern(pattern: string | URL | Pattern, options: PatternCheckOptions = {}): Promise<CheckReport> {
  return check('pattern', pattern, options);
}

/** As `checkPattern`, for an environment: its tasks run under every built-in pattern, with its contract watched. */
export function checkEnvironment(
  environment: string | URL | Environment<unknown>,
  options: EnvironmentCheckOptions = {},
): Promise<CheckReport> {
  return check('env', environment as Environment, options);
}
