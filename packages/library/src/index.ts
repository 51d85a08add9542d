export * from '@teamgraph/core';
export { type DataFile, readDataFile, readTextFile } from '@teamgraph/core/files';
export {
  type BenchOptions,
  type BenchPreview,
  type BenchReport,
  type EpisodeOptions,
  type LoadedResults,
  type LoadedTables,
  loadResults,
  loadTables,
  openTrace,
  type RecordedHeader,
  type ReplayReport,
  type Result,
  readResults,
  readTrace,
  replayTrace,
  rerunRow,
  runBench,
  runEpisode,
  type StoredResult,
  type Trace,
  type TraceStream,
  toLatex,
  toMarkdown,
} from '@teamgraph/experiments';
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
} from '@teamgraph/experiments/statistics';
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
export * from '@teamgraph/task-graph';
export * from '@teamgraph/viewer';
export { z } from 'zod';
