// The task graph inside a plain LangGraph agent: no robots, no simulator. A planner and two writers share one graph.
// Run it with a model that can call tools: npx tsx examples/langgraph-agent.ts MODEL [BASE_URL]
import { pathToFileURL } from 'node:url';
import { MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { ChatOpenAI } from '@langchain/openai';
import { TaskGraph } from 'teamgraph';
import { taskGraphTools } from 'teamgraph/langchain';

const WRITER_BRIEF =
  'View the tasks. Lease a ready one that nobody holds, attach your text as evidence, and close it. Stop when none is left.';

async function runAgent(model: ChatOpenAI, graph: TaskGraph, author: string, brief: string): Promise<void> {
  const tools = taskGraphTools(graph, { author });
  const modelWithTools = model.bindTools(tools);
  const agent = new StateGraph(MessagesAnnotation)
    .addNode('model', async ({ messages }) => ({ messages: [await modelWithTools.invoke(messages)] }))
    .addNode('tools', new ToolNode(tools))
    .addEdge(START, 'model')
    .addConditionalEdges('model', toolsCondition)
    .addEdge('tools', 'model')
    .compile();
  await agent.invoke({ messages: [{ role: 'user', content: `You are ${author}. ${brief}` }] }, { recursionLimit: 60 });
}

/** The writers run at the same time. Leases keep them from writing the same part twice. */
export async function writeTogether(model: ChatOpenAI, subject: string): Promise<TaskGraph> {
  const graph = new TaskGraph();
  await runAgent(model, graph, 'planner', `Open one task for each of three short parts of a text on ${subject}.`);
  await Promise.all(['writer_1', 'writer_2'].map((author) => runAgent(model, graph, author, WRITER_BRIEF)));
  return graph;
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? '').href) {
  const [name, baseURL] = process.argv.slice(2);
  if (!name) throw new Error('Give a model: langgraph-agent.ts MODEL [BASE_URL]');
  const model = new ChatOpenAI({ model: name, ...(baseURL && { apiKey: 'none', configuration: { baseURL } }) });
  const graph = await writeTogether(model, 'keeping bees');
  for (const entry of graph.log) {
    if (entry.kind === 'call')
      console.log(entry.stamp.author, JSON.stringify(entry.call), entry.result.ok || 'refused');
  }
}
