/** Settings of the loop, the pattern, the environment and the planner: bare keys, or such as `pattern.KEY`. */
export type FlatSettings = Readonly<Record<string, unknown>>;

export const SETTING_OWNERS = ['loop', 'pattern', 'env', 'planner'] as const;
export type SettingOwner = (typeof SETTING_OWNERS)[number];

/** `pattern.sleep` as `['pattern', 'sleep']`, and `sleep` as `[undefined, 'sleep']`. */
export function splitKey(written: string): [owner: SettingOwner | undefined, key: string] {
  const owner = SETTING_OWNERS.find((name) => written.toLowerCase().startsWith(`${name}.`));
  return [owner, owner ? written.slice(owner.length + 1) : written];
}

/** Whether giving the key `over` leaves the key `under` with nothing to set. A bare key replaces every form of itself. */
export function replacesKey(over: string, under: string): boolean {
  return [under, splitKey(under)[1]].some((key) => key.toLowerCase() === over.toLowerCase());
}

/**
 * Written bare, these keys set every part of an episode that has them. Any other key that a user's plug-in declares is
 * that plug-in's alone. The list is closed, so that no new setting can take over a user's option.
 */
export const SHARED_KEYS: ReadonlySet<string> = new Set(
  `
  planLength replan waits precheck notifyBudget teams worldStops latency latencyMedianSeconds latencySigma
  latencyBaseSeconds inputTokensPerSecond outputTokensPerSecond messageDelaySeconds messageLoss brokenRobot
  breakStep silentAgent silentStep operatorMessages maxSteps maxSeconds maxCalls maxCallsPerAgent maxTokens
  maxCost maxDecisionsPerStep layoutSeed heavyShare mission aerialEscorts patrolStepsPerMove patrolMissChance
  replyTimeoutSeconds assignmentTimeoutSeconds relayTimeoutSeconds history protocols triggers staleness
  cadenceSteps changes switchPenaltySteps recall jobsPerPlan byCost sleep alarmSteps prompt listIds thinkFirst
  graphRounds mistakeRate countTokens model baseUrl apiKeyVariable temperature reasoningEffort maxOutputTokens
  outputMode extraBody inputPrice cachedInputPrice outputPrice agentModels repeat cache concurrency
  requestTimeoutSeconds retries backoffSeconds maxBackoffSeconds maxRateLimitSeconds langsmith
  `
    .trim()
    .split(/\s+/),
);
