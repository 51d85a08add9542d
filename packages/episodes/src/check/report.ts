import type { Environment } from '@teamgraph/core';
import { amount, shellWord } from '@teamgraph/core/wording';
import type { Finding, Trial } from '@teamgraph/testing';
import type { FlatSettings } from '../episode/setting-keys.ts';
import type { EpisodeSource } from '../episode/source.ts';

const MAX_DIFFERENCE_CHARACTERS = 160;

export type CheckKind = 'pattern' | 'env';

export interface CheckOptions {
  /** A number runs seeds 1 to that number. 3 when left out. */
  readonly seeds?: number | readonly number[];
  /** When left out: 3, 6, 9 and 15 for a pattern; a task's default and twice that for an environment. */
  readonly robots?: number | readonly number[];
  /** When left out: tasks of both built-in worlds for a pattern, and all of its own for an environment. */
  readonly tasks?: string | readonly string[];
  /** Any setting, such as `messageLoss` or one of the plug-in's options. */
  readonly settings?: FlatSettings;
  /** Real time that a plug-in given as a file may go without an event. 10 when left out. */
  readonly hangSeconds?: number;
  /** Called as each case starts. */
  readonly onTrial?: (trial: Trial) => void;
}

export interface PatternCheckOptions extends CheckOptions {
  /** The one environment to run in, in place of the built-in two. */
  readonly env?: string | Environment;
}

export interface EnvironmentCheckOptions extends CheckOptions {
  /** Names or files. Every built-in pattern when left out. */
  readonly patterns?: string | readonly string[];
}

export interface CheckFailure extends Pick<Finding, 'code' | 'message' | 'difference'> {
  /** The smallest case found. Left out if the plug-in failed before any ran. */
  readonly trial?: Trial;
  /** In the plug-in's own code, as `file:line`. */
  readonly place?: string;
  /** The events that led to it, a line each. */
  readonly events: readonly string[];
  /** Runs this case alone. Only for plug-ins given as files or by name. */
  readonly command?: string;
}

export interface CheckReport {
  readonly ok: boolean;
  readonly kind: CheckKind;
  /** The plug-in's name, or its file if it never loaded. */
  readonly name: string;
  /** How many combinations of task, pattern, team size and seed were tried. */
  readonly cases: number;
  readonly failures: readonly CheckFailure[];
  /** Weaknesses that do not fail the check. Left out if there are none. */
  readonly warnings?: readonly CheckFailure[];
}

export function commandFor(kind: CheckKind, source: EpisodeSource, { robots, seed }: Trial): string | undefined {
  const { env, task, pattern, settings } = source;
  if (env === null || task === null || pattern === null) return undefined;
  const plugins = kind === 'pattern' ? [pattern, '--env', env] : [env, '--pattern', pattern];
  const assignments = Object.entries(settings).flatMap(([key, value]) => [
    '--set',
    `${key}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
  ]);
  const words = [kind, ...plugins, '--task', task, '--robots', `${robots}`, '--seed', `${seed}`, ...assignments];
  return `npx teamgraph check ${words.map(shellWord).join(' ')}`;
}

/** Both events, from a little before the first character in which they differ. */
function differenceLines({ index, first, second }: NonNullable<Finding['difference']>): string[] {
  const [a, b] = [JSON.stringify(first), JSON.stringify(second)];
  const partingAt = a.split('').findIndex((character, at) => character !== b[at]);
  const from = partingAt < MAX_DIFFERENCE_CHARACTERS - 20 ? 0 : partingAt - MAX_DIFFERENCE_CHARACTERS / 2;
  const to = from + MAX_DIFFERENCE_CHARACTERS;
  const excerpt = (text: string): string =>
    `${from > 0 ? '…' : ''}${text.slice(from, to)}${text.length > to ? '…' : ''}`;
  return [
    `First event that differs (number ${index + 1}):`,
    `  one run:   ${excerpt(a)}`,
    `  the other: ${excerpt(b)}`,
  ];
}

function failureText({ code, message, place, trial, events, difference, command }: CheckFailure): string {
  const smallest = trial && `${trial.pattern} on ${trial.task}, ${amount(trial.robots, 'robot')}, seed ${trial.seed}`;
  const details = [
    ...(smallest ? [`Smallest case: ${smallest}`] : []),
    ...(events.length > 0 ? ['Events that led to it:', ...events] : []),
    ...(difference ? differenceLines(difference) : []),
    ...(command ? [`Reproduce: ${command}`] : []),
  ];
  return [`${code}: ${place ? `${place}: ` : ''}${message}`, ...details.map((line) => `  ${line}`)].join('\n');
}

/** The report as a person reads it. It suits an assertion's message. */
export function formatCheck({ ok, kind, name, cases, failures, warnings = [] }: CheckReport): string {
  const subject = `${kind === 'env' ? 'environment' : kind} "${name}"`;
  const outcome = ok ? 'passed' : `failed: ${failures.map(({ code }) => code).join(', ')}`;
  const summary = `${subject} ${outcome} (${amount(cases, 'case')}, rule-based planner)`;
  return [...warnings.map((warning) => `warning: ${failureText(warning)}`), ...failures.map(failureText), summary].join(
    '\n\n',
  );
}
