import { FakeListChatModel } from '@langchain/core/utils/testing';
import { mean } from 'simple-statistics';
import { type EpisodeOptions, llmPlanner, runEpisode } from 'teamgraph';
import { type Benchmark, count, medianMs, medianOf, type Row } from './measure.ts';

const SEEDS = 3;
const TARGET_TOKENS = { actions: 2500, jobs: 1500 };
const TASKS = ['merom', 'beechwood'].flatMap((scene) => ['ll', 'lh', 'hl', 'hh'].map((kind) => `${scene}/${kind}`));
const MAX_GROWTH = 1.1;
const PATTERNS = ['individual', 'centralized', 'chain', 'shape', 'shared-channel', 'lease'];
const TASK = { task: 'merom/hh', robots: 9 };

/** The input tokens of each call, in order, as the rule-based planner plays. */
async function promptSizes(options: EpisodeOptions): Promise<number[]> {
  const sizes: number[] = [];
  await runEpisode({
    ...options,
    countTokens: true,
    onEvent(event) {
      if (event.type === 'decision') sizes.push(event.outcome.calls?.[0]?.inputTokens ?? Number.NaN);
    },
  });
  return sizes;
}

async function sizeRow(pattern: string, planLevel: 'actions' | 'jobs'): Promise<Row> {
  const sizes: number[] = [];
  for (const task of TASKS) {
    for (let seed = 1; seed <= SEEDS; seed++)
      sizes.push(...(await promptSizes({ task, robots: 9, pattern, planLevel, seed })));
  }
  const value = mean(sizes);
  const most = TARGET_TOKENS[planLevel];
  const target = pattern === 'shape' && { target: `at most ${count(most, 'tokens')}`, met: value <= most };
  const size = `eight tasks, 9 robots, ${SEEDS} seeds`;
  return { feature: `Mean prompt with its schema, ${pattern}, ${planLevel}`, size, value, unit: 'tokens', ...target };
}

async function growthRow(size: string, short: EpisodeOptions, long: EpisodeOptions): Promise<Row> {
  const meanTokens = async (options: EpisodeOptions): Promise<number> =>
    mean(await promptSizes({ ...options, pattern: 'shape', robots: 9 }));
  const value = (await meanTokens(long)) / (await meanTokens(short));
  const feature = 'Mean prompt under shape, in a mission ten times as long';
  return { feature, size, value, unit: 'times', target: `at most ${MAX_GROWTH}`, met: value <= MAX_GROWTH };
}

/** Prompt, schema, LangGraph loop and checks, with a model that answers at once. */
async function loopRow(robots: number): Promise<Row> {
  const planner = llmPlanner({ model: new FakeListChatModel({ responses: ['{"plans": {}}'] }) });
  const value = await medianOf(async () => {
    const startMs = performance.now();
    const { metrics } = await runEpisode({ ...TASK, robots, pattern: 'shape', planner });
    return (performance.now() - startMs) / metrics.plannerCalls;
  });
  return { feature: 'LLM planner, own time for a call', size: count(robots, 'robots'), value, unit: 'ms' };
}

const benchmark: Benchmark = async () => {
  const rows: Row[] = [];
  for (const pattern of PATTERNS) rows.push(await sizeRow(pattern, 'actions'), await sizeRow(pattern, 'jobs'));
  const routes = (nodes: number): EpisodeOptions => ({ task: `generated:nodes=${nodes},p=5,c=2/3`, maxSteps: 1e6 });
  const endless = (maxSteps: number): EpisodeOptions => ({ task: 'downtown-endless', maxSteps });
  rows.push(await growthRow('500 nodes against 50', routes(50), routes(500)));
  rows.push(await growthRow('downtown-endless, 5,000 steps against 500', endless(500), endless(5000)));
  for (const robots of [3, 15]) {
    const value = await medianMs(() => promptSizes({ ...TASK, robots, pattern: 'shape' }), { runs: 15, warmUps: 5 });
    rows.push({ feature: 'Episode with --count-tokens', size: count(robots, 'robots'), value, unit: 'ms' });
    rows.push(await loopRow(robots));
  }
  return rows;
};

export default benchmark;
