// Task-graph calls and views, on graphs of a thousand to a million versions.
import { createRandom } from '@teamgraph/core';
import { type GraphCall, type ReplicaEntry, TaskGraph } from '@teamgraph/task-graph';
import { count, elapsedMs, liveHeapMb, medianMs, medianOf, type Row } from './measure.ts';

const VERSIONS_PER_JOB = 7;
const JOBS_PER_SAMPLE = 100;
const VIEWS_PER_SAMPLE = 2000;
const STAMP = { author: 'agent_0', step: 0, seconds: 0 };

/** Every kind of call, as one job goes through them. One task of each job stays open, so open tasks pile up too. */
function jobCalls(job: number): GraphCall[] {
  return [
    { op: 'open', spec: { goal: 'Move the box', data: { job } }, key: `job ${job}` },
    { op: 'open', spec: { goal: 'Check the box' } },
    { op: 'depend', task: '$2', on: '$1' },
    { op: 'lease', task: '$1', steps: 100 },
    { op: 'update', version: '$1', state: { note: 'Claimed', data: { robots: ['arm', 'carrier'] } } },
    { op: 'attach', version: '$3', source: 'camera', payload: 'The box is on the floor' },
    { op: 'edit', version: '$3', spec: { goal: 'Move the heavy box' } },
    { op: 'release', task: '$1' },
    { op: 'split', version: '$4', parts: [{ spec: { goal: 'Load' } }, { spec: { goal: 'Carry' } }] },
    { op: 'join', versions: ['$5', '$6'], spec: { goal: 'Unload' } },
    { op: 'close', task: '$7' },
  ];
}

const CALLS_PER_JOB = jobCalls(0).length;
let jobCount = 0;

function runJobs(graph: TaskGraph, jobs: number, closesAll = false): TaskGraph {
  for (let left = jobs; left > 0; left--) {
    const calls = jobCalls(jobCount++);
    if (closesAll) calls.push({ op: 'close', task: '$2' });
    for (const result of graph.applyBatch(calls, STAMP)) if (!result.ok) throw new Error(result.message);
  }
  return graph;
}

const graphOf = (versions: number): TaskGraph => runJobs(new TaskGraph(), versions / VERSIONS_PER_JOB);

/** The mean over many short samples, so that garbage collection and table growth are paid for. */
async function microsecondsPerCall(nextGraph: () => TaskGraph): Promise<number> {
  const samples = 20;
  return medianOf(async () => {
    let totalMs = 0;
    for (let left = samples; left > 0; left--) {
      const graph = nextGraph();
      totalMs += await elapsedMs(() => runJobs(graph, JOBS_PER_SAMPLE));
    }
    return (totalMs * 1000) / (samples * JOBS_PER_SAMPLE * CALLS_PER_JOB);
  });
}

async function timeAtSize(versions: number): Promise<[Row, Row]> {
  const size = count(versions, 'versions');
  const graph = graphOf(versions);
  // Sampling would make a small graph many times larger, so that one is built afresh each time.
  const call = await microsecondsPerCall(versions < 100_000 ? () => graphOf(versions) : () => graph);
  const viewsMs = await medianMs(() => {
    for (let left = VIEWS_PER_SAMPLE; left > 0; left--) graph.view();
  });
  return [
    { feature: 'Call, mean of all ten kinds', size, value: call, unit: 'µs' },
    { feature: 'View of 50 tasks', size, value: (viewsMs * 1000) / VIEWS_PER_SAMPLE, unit: 'µs' },
  ];
}

function heapGrowthWithoutHistory(): Row {
  const jobs = 100_000;
  const graph = runJobs(new TaskGraph({ keepHistory: false }), jobs / 10, true);
  const beforeMb = liveHeapMb();
  runJobs(graph, jobs, true);
  const value = liveHeapMb() - beforeMb;
  const size = count(graph.view().closedTasks, 'closed tasks');
  return { feature: 'Heap growth with keepHistory: false', size, value, unit: 'MB', target: 'under 2', met: value < 2 };
}

async function timeReplay(): Promise<Row> {
  const { log } = graphOf(100_000);
  const value = await medianMs(() => TaskGraph.fromLog(log));
  return { feature: 'Rebuild from the log', size: count(log.length, 'entries'), value, unit: 'ms' };
}

/** Each replica does a job a second and reads its graph. 30% of sends are lost, and made good from a random peer. */
async function timeReplicas(seconds: number): Promise<Row> {
  const size = 50;
  const random = createRandom(1, 'loss');
  let written: ReplicaEntry[] = [];
  const onWrite = (entry: ReplicaEntry): unknown => written.push(entry);
  const graphs = Array.from({ length: size }, (_, index) => new TaskGraph({ replica: `agent_${index}`, onWrite }));
  const ms = await elapsedMs(() => {
    for (let second = 0; second < seconds; second++) {
      for (const graph of graphs) {
        graph.applyBatch(jobCalls(jobCount++), { ...STAMP, seconds: second });
        for (const other of graphs) if (random.next() >= 0.3) other.receive(written);
        written = [];
      }
      for (const graph of graphs) graph.receive(random.pick(graphs).entriesMissingFrom(graph.holdings()));
    }
  });
  const received = graphs.reduce((sum, { entryCount }) => sum + entryCount, 0);
  const value = (ms * 1000) / received;
  return {
    feature: 'Entry taken in by one of 50 replicas, 30% lost',
    size: count(received, 'entries'),
    value,
    unit: 'µs',
  };
}

export default async function benchmark(): Promise<Row[]> {
  const others = [heapGrowthWithoutHistory(), await timeReplay(), await timeReplicas(8)];
  const small = await timeAtSize(1000);
  const medium = await timeAtSize(100_000);
  const large = await timeAtSize(1_000_000);
  const value = large[0].value / small[0].value;
  const size = '1,000,000 versions against 1,000';
  const growth = {
    feature: 'Growth in the cost of a call',
    size,
    value,
    unit: 'times',
    target: 'at most 2',
    met: value <= 2,
  };
  return [...small, ...medium, ...large, growth, ...others];
}
