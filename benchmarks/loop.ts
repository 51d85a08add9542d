// The framework's own cost per agent decision, beside the same centralized protocol as a LangGraph.js graph.
// Both have an instant planner and an empty world.
import { setMaxListeners } from 'node:events';
import { Annotation, END, Send, START, StateGraph } from '@langchain/langgraph';
import { centralized, type Decision, definePlanner, type Observation, simulate, type Task, wait } from 'teamgraph';
import { count, elapsedMs, medianOf, type Row } from './measure.ts';

const DECISIONS_PER_RUN = 2000;
const TARGET_RATIO = 30;

function instantDecision(robot: string): Decision {
  return { plans: [{ robot, actions: [wait(1)] }], message: { text: 'Carry on.' } };
}

const nothingSeen: Observation = {
  jobs: [],
  job: () => undefined,
  robot: (id) => ({ id, place: 'here' }),
  draft: () => ({ cost: () => Infinity, add: () => [] }),
  describe: () => [],
};

const emptyWorld: Task = {
  name: 'empty',
  defaultRobots: 5,
  briefing: {
    mission: 'Nothing.',
    rules: [],
    robotTypes: [{ name: 'Bot', description: 'Waits.' }],
    actions: [],
    stepSeconds: 1,
    idleSteps: 10,
  },
  teams: (robots) => Array.from({ length: robots }, () => ['Bot']),
  create: () => ({
    start() {},
    abort() {},
    step: () => ({}),
    progress: () => ({ completionRate: null, finished: false }),
    observe: () => nothingSeen,
  }),
};

/** Gives the number of decisions made. */
async function runOurs(agents: number, rounds: number): Promise<number> {
  const planner = definePlanner({
    name: 'instant',
    readsAtOnce: true,
    plan: ({ robots }) => ({ decision: instantDecision(robots[0]?.id ?? '') }),
  });
  const { metrics } = await simulate({
    environment: { name: 'empty' },
    task: emptyWorld,
    pattern: centralized,
    planner,
    robots: agents,
    settings: { maxSteps: rounds, maxCallsPerAgent: 10 * rounds },
  });
  return metrics.decisions;
}

/** The leader assigns, each follower replies and plans, the leader plans, and the world steps. */
function langGraphRunner(agents: number): (rounds: number) => Promise<number> {
  const merged = <Value>() =>
    Annotation<Record<string, Value>>({ reducer: (old, added) => ({ ...old, ...added }), default: () => ({}) });
  const State = Annotation.Root({
    roundsLeft: Annotation<number>,
    assignment: Annotation<Decision['message']>,
    replies: merged<Decision['message']>(),
    plans: merged<Decision['plans']>(),
  });
  const followers = Array.from({ length: agents - 1 }, (_, index) => `bot_${index + 1}`);
  let decisions = 0;
  const decide = (robot: string): Decision => {
    decisions++;
    return instantDecision(robot);
  };
  const graph = new StateGraph(State)
    .addNode('assign', () => ({ assignment: decide('bot_0').message }))
    .addNode('reply', ({ robot }: { robot: string }) => ({ replies: { [robot]: decide(robot).message } }))
    .addNode('gather', () => ({}))
    .addNode('plan', ({ robot }: { robot: string }) => ({ plans: { [robot]: decide(robot).plans } }))
    .addNode('step', ({ roundsLeft }) => ({ roundsLeft: roundsLeft - 1 }))
    .addEdge(START, 'assign')
    .addConditionalEdges('assign', () => followers.map((robot) => new Send('reply', { robot })), ['reply'])
    .addEdge('reply', 'gather')
    .addConditionalEdges('gather', () => ['bot_0', ...followers].map((robot) => new Send('plan', { robot })), ['plan'])
    .addEdge('plan', 'step')
    .addConditionalEdges('step', ({ roundsLeft }) => (roundsLeft > 0 ? 'assign' : END), ['assign', END])
    .compile();
  return async (rounds) => {
    decisions = 0;
    await graph.invoke({ roundsLeft: rounds }, { recursionLimit: 10 * rounds });
    return decisions;
  };
}

function microsecondsPerDecision(run: () => Promise<number>, warmUps: number): Promise<number> {
  const sample = async (): Promise<number> => {
    let decisions = 0;
    const milliseconds = await elapsedMs(async () => {
      decisions = await run();
    });
    return (1000 * milliseconds) / decisions;
  };
  return medianOf(sample, { warmUps, runs: 15 });
}

export default async function benchmark(): Promise<Row[]> {
  const sizes = [5, 50].map((agents) => ({ agents, rounds: DECISIONS_PER_RUN / (2 * agents), oursUs: 0 }));
  // Ours goes first: LangGraph turns on Node's promise hooks, which then slow every promise in the process.
  for (const size of sizes) size.oursUs = await microsecondsPerDecision(() => runOurs(size.agents, size.rounds), 20);
  // LangGraph hangs a listener on one signal for each parallel branch.
  setMaxListeners(0);
  const rows: Row[] = [];
  for (const { agents, rounds, oursUs } of sizes) {
    const runPeer = langGraphRunner(agents);
    const peerUs = await microsecondsPerDecision(() => runPeer(rounds), 3);
    const size = count(agents, 'agents');
    const ratio = peerUs / oursUs;
    rows.push(
      { feature: 'A decision under `centralized`', size, value: oursUs, unit: 'µs' },
      { feature: 'The same as a LangGraph.js graph', size, value: peerUs, unit: 'µs' },
      {
        feature: 'LangGraph.js ÷ teamgraph',
        size,
        value: ratio,
        unit: '×',
        target: `at least ${TARGET_RATIO}×`,
        met: ratio >= TARGET_RATIO,
      },
    );
  }
  return rows;
}
