export { folderStore, type ReplyStore } from './llm/cache.ts';
export type { ChatModel } from './llm/chat.ts';
export { defaultConcurrency } from './llm/models.ts';
export {
  defaultLlmOptions,
  type LlmOptions,
  llmKeysWithoutEffect,
  llmOptionsSchema,
  modelOnlyKeys,
  promptOptionsSchema,
  simplerOutputMode,
} from './llm/options.ts';
export { destinationsOf, type LlmPlannerOptions, llmPlanner, type ModelChoice } from './llm/planner.ts';
export { readReply } from './llm/review.ts';
export type { GateReport, ModelGate } from './llm/traffic.ts';
export { costOf } from './llm/usage.ts';
export {
  formatSection,
  type Prompt,
  Prompter,
  type PromptOptions,
  type PromptSection,
  recordOf,
} from './prompt/prompter.ts';
export { replayPlanner } from './replay.ts';
export { type RuleOptions, ruleOptionsSchema, rulePlanner } from './rules/rule-planner.ts';
export { Calibration, type Measurements } from './surrogate/calibration.ts';
export { type SurrogateOptions, surrogateOptionsSchema, surrogatePlanner } from './surrogate/planner.ts';
export { type SurrogateProfile, surrogateProfileSchema } from './surrogate/profile.ts';
export { loadTokenCounter, promptTokens, withTokenCounts } from './token-counts.ts';
