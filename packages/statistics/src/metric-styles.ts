export interface MetricStyle {
  /** A column's heading. */
  readonly heading: string;
  readonly description: string;
  /** Left out where neither way is better. */
  readonly better?: 'lower' | 'higher';
}

const lower = (heading: string, description: string): MetricStyle => ({ heading, description, better: 'lower' });

const styles = new Map<string, MetricStyle>(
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
    plannerCalls: lower('Calls', 'planner calls'),
    inputTokens: lower('Tokens in', 'input tokens'),
    outputTokens: lower('Tokens out', 'output tokens'),
    totalTokens: lower('Tokens', 'input and output tokens'),
    cost: lower('Cost', 'cost at the given prices'),
    timedOut: lower('TO', 'timeout rate'),
    robotIdleShare: lower('Idle', 'share of robot steps spent idle'),
    listeningSeconds: lower('Listening', 'time waiting for a message (s)'),
    timeToRescue: lower('To rescue', 'time to rescue (steps)'),
    penalisedTimeToRescue: lower('Penalised', 'time to rescue, with the unrescued charged their deadline (steps)'),
    timeToPickup: lower('To pickup', 'time to pickup (steps)'),
  }),
);

/** The metrics that a table shows unless told otherwise, of those that have a value. */
export const DEFAULT_METRICS: readonly string[] = [
  'completionRate',
  'efficiency',
  'timeToRescue',
  'penalisedTimeToRescue',
  'timeToPickup',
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

export function metricStyle(metric: string): MetricStyle {
  return styles.get(metric) ?? { heading: metric, description: metric };
}

const threeDigits = (value: number): string => String(Number(value.toPrecision(3)));

/** Three significant digits, or the whole number if it has more. */
export function formatNumber(value: number | null | undefined): string {
  if (value === null || value === undefined) return '–';
  if (Math.abs(value) < 1e-9) return '0';
  if (Math.abs(value) >= 1e6) return `${threeDigits(value / 1e6)}M`;
  return Math.abs(value) >= 100 ? value.toFixed(0) : threeDigits(value);
}
