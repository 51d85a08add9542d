import type { Result } from '@teamgraph/episodes';
import {
  countEnds,
  defaultMetrics,
  formatNumber,
  invalidText,
  isFailed,
  isUnused,
  metricStyle,
  plannerLabel,
} from '@teamgraph/statistics';
import { EXIT } from './exit.ts';
import { amount, print, printError, printJson, printNote, printPairs } from './output.ts';

/** Why an episode was stopped, with the place in the user's code if it is known. */
export function stopText({ end, stop, place }: Pick<Result, 'end' | 'stop' | 'place'>): string {
  const message = stop?.message ?? end;
  const plugin = stop?.plugin && !message.includes(stop.plugin) ? `${stop.plugin}: ` : '';
  return `${place ? `${place}: ` : ''}${plugin}${message}`;
}

function metricPairs({ metrics, metricStyles }: Result, extraMetrics: readonly string[]): [string, string][] {
  return [...new Set([...defaultMetrics(metricStyles), ...extraMetrics])].flatMap((name): [string, string][] => {
    const value = metrics[name] ?? null;
    if (value === null || isUnused(name, value)) return [];
    return [
      [
        metricStyle(name, metricStyles).description,
        typeof value === 'number' ? formatNumber(value) : JSON.stringify(value),
      ],
    ];
  });
}

const MAX_JOBS_EXPLAINED = 10;

function printDiagnosis({ diagnosis = [] }: Result): void {
  if (diagnosis.length === 0) return;
  print('Why jobs were left:');
  printPairs(diagnosis.slice(0, MAX_JOBS_EXPLAINED).map(({ job, text }) => [job, text]));
  if (diagnosis.length > MAX_JOBS_EXPLAINED)
    print(`  and ${diagnosis.length - MAX_JOBS_EXPLAINED} more, which --json lists`);
}

export function printSummary(result: Result, extraMetrics: readonly string[] = []): void {
  const { pattern, task, robots, seed, end, metrics } = result;
  print(`${pattern} on ${task}, ${amount(robots, 'robot')}, seed ${seed}, ${plannerLabel(result)}: ${end}`);
  const failures = Object.entries(metrics.failedActions ?? {}).map(([code, count]) => `${code} ×${count}`);
  const invalid = invalidText(countEnds([result]));
  printPairs([
    ...metricPairs(result, extraMetrics),
    ...(invalid ? [['decisions', `${metrics.decisions}, ${invalid}`] as const] : []),
    ...(failures.length > 0 ? [['failed actions', failures.join(', ')] as const] : []),
  ]);
  printDiagnosis(result);
}

/** Prints an episode's result for a person or as JSON, and sets the exit status by how it ended. */
export function printResult(result: Result, options: { json?: boolean; extraMetrics?: readonly string[] }): void {
  if (options.json) printJson({ ...result, stack: undefined });
  else printSummary(result, options.extraMetrics);
  if (isFailed(result)) {
    printError(stopText(result));
    process.exitCode = result.stop?.code === 'BAD_INPUT' ? EXIT.badInput : EXIT.failed;
  } else if (result.stop) printNote(`stopped: ${stopText(result)}`);
}
