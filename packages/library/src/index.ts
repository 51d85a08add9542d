export {
  type ChatModel,
  type GateReport,
  type LlmOptions,
  type LlmPlannerOptions,
  llmPlanner,
  type ModelChoice,
  type ModelGate,
  type Prompt,
  Prompter,
  type PromptOptions,
  replayPlanner,
  withTokenCounts,
} from '@teamgraph/planners';
export * from '@teamgraph/task-graph';
