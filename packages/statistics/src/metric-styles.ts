import type { MetricStyle } from '@teamgraph/core';

export type MetricStyles = Readonly<Record<string, MetricStyle>>;

const lower = (heading: string, description: string): MetricStyle => ({ heading, description, better: 'lower' });

const standardStyles = new Map<string, MetricStyle>(
  Object.entries({
    completionRate: { heading: 'CR', description: 'completion rate', better: 'higher' },
    efficiency: { heading: 'Eff.', description: 'efficiency', better: 'higher' },
    steps: lower('Steps', 'environment steps'),
    waitingSeconds: lower('WT', 'waiting time (s)'),
    interruptionSeconds: lower('IT', 'interruption time (s)'),
    messages: lower('ML', 'messages'),
    graphCalls: lower('Writes', 'writes to a task graph'),
    posts: lower('Posts', 'posts on a board'),
    transmissions: lower('Traffic', 'transmissions of every kind'),
    bytes: lower('Bytes', 'bytes transmitted'),
    frozenSeconds: lower('Frozen', 'time executing in a stopped world (s)'),
    overheadSeconds: lower('Overhead', 'waiting, interruption and frozen time (s)'),
    missionSeconds: lower('Mission', 'mission time (s)'),
    failedActions: lower('Failed', 'failed actions, without those that a new plan replaced'),
    plannerCalls: lower('Calls', 'planner calls'),
    inputTokens: lower('Tokens in', 'input tokens'),
    outputTokens: lower('Tokens out', 'output tokens'),
    totalTokens: lower('Tokens', 'input and output tokens'),
    cost: lower('Cost', 'cost at the given prices'),
    timedOut: lower('TO', 'timeout rate'),
    robotIdleShare: lower('Idle', 'share of robot steps spent idle'),
    listeningSeconds: lower('Listening', 'time waiting for a message (s)'),
  }),
);

const OUTCOMES = ['completionRate', 'efficiency'];
const COSTS = [
  'steps',
  'waitingSeconds',
  'interruptionSeconds',
  'messages',
  'graphCalls',
  'posts',
  'transmissions',
  'bytes',
  'frozenSeconds',
  'missionSeconds',
  'plannerCalls',
  'inputTokens',
  'outputTokens',
  'cost',
];

/** The metrics that a table shows unless told otherwise, of those that have a value. */
export function defaultMetrics(declared: MetricStyles = {}): string[] {
  return [...OUTCOMES, ...Object.keys(declared), ...COSTS];
}

/** `declared` are the styles that an environment or a user gave their metrics. */
export function metricStyle(metric: string, declared: MetricStyles = {}): MetricStyle {
  const own = Object.hasOwn(declared, metric) ? declared[metric] : undefined;
  return own ?? standardStyles.get(metric) ?? { heading: metric, description: metric };
}

const threeDigits = (value: number): string => String(Number(value.toPrecision(3)));

/** Three significant digits, or the whole number if it has more. */
export function formatNumber(value: number | null | undefined): string {
  if (value === null || value === undefined) return '–';
  if (Math.abs(value) < 1e-9) return '0';
  if (Math.abs(value) >= 1e6) return `${threeDigits(value / 1e6)}M`;
  return Math.abs(value) >= 100 ? value.toFixed(0) : threeDigits(value);
}
