export {
  type CoalitionsGeneratorOptions,
  type CoalitionsInstance,
  coalitions,
  defineCoalitionsTask,
  generateCoalitions,
} from '@teamgraph/coalitions';
export * from '@teamgraph/core';
export { type DataFile, readDataFile, readTextFile } from '@teamgraph/core/files';
export {
  type EpisodeOptions,
  openTrace,
  type RecordedHeader,
  type ReplayReport,
  type Result,
  readTrace,
  replayTrace,
  runEpisode,
  type Trace,
  type TraceStream,
} from '@teamgraph/episodes';
export * from '@teamgraph/household';
export * from '@teamgraph/patterns';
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
  rulePlanner,
  withTokenCounts,
} from '@teamgraph/planners';
export * from '@teamgraph/rescue';
export {
  buildTables,
  type Comparison,
  groupSamples,
  holm,
  type Interval,
  type PairedDifference,
  pairedDifference,
  type Ranking,
  type ResultTable,
  rank,
  ratioOfSums,
  type Sample,
  type Summary,
  seedsNeeded,
  summarize,
  type TableOptions,
} from '@teamgraph/statistics';
export {
  type BenchOptions,
  type BenchPreview,
  type BenchReport,
  type LoadedResults,
  type LoadedTables,
  loadResults,
  loadTables,
  readResults,
  rerunRow,
  runBench,
  type StoredResult,
  toLatex,
  toMarkdown,
} from '@teamgraph/sweeps';
export * from '@teamgraph/task-graph';
export * from '@teamgraph/viewer';
export { z } from 'zod';
