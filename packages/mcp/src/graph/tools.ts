// The task graph's tools for a model, which the MCP server and the LangChain tools both offer.
import type { GraphCall, GraphOp, TaskGraph, TaskPart, TaskSpec } from '@teamgraph/task-graph';
import { z } from 'zod';

export interface CallTool {
  readonly name: string;
  readonly description: string;
  readonly schema: z.ZodObject;
  toCall(input: unknown, graph: TaskGraph): GraphCall;
}

const task = z.string().describe('A task id, such as k1');
const version = z.string().describe('A version id, such as q1');
const note = z.string().describe('How the task stands');
const specShape = {
  goal: z.string().describe('What is to be achieved'),
  rule: z.string().nullish().describe('How to tell that it is done'),
};
const part = z.object({
  ...specShape,
  note: note.nullish(),
  task: task.nullish().describe('The id of a consumed task, to keep that id'),
});

function specOf({ goal, rule }: Pick<z.infer<typeof part>, 'goal' | 'rule'>): TaskSpec {
  return rule ? { goal, rule } : { goal };
}

function partOf({ note, task, ...spec }: z.infer<typeof part>): TaskPart {
  return { spec: specOf(spec), ...(note && { state: { note } }), ...(task && { task }) };
}

function callTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  toCall: (input: z.infer<z.ZodObject<Shape>>, graph: TaskGraph) => GraphCall,
): CallTool {
  return { name, description, schema: z.object(shape), toCall };
}

export const callTools: Readonly<Record<GraphOp, CallTool>> = {
  open: callTool(
    'open_task',
    'Adds a task, and returns its id and first version.',
    {
      ...specShape,
      note: note.nullish(),
      key: z.string().nullish().describe('If a task has this key already, that task is returned and none is added'),
      after: z.array(task).nullish().describe('The tasks that must close first'),
    },
    ({ key, after, ...rest }) => ({ op: 'open', ...partOf(rest), ...(key && { key }), ...(after && { after }) }),
  ),
  // A model cannot write the host's own data, so these two carry it over.
  edit: callTool(
    'edit_task',
    'Changes the goal of a task’s current version.',
    { version, ...specShape },
    (input, graph) => ({
      op: 'edit',
      version: input.version,
      spec: { ...specOf(input), data: graph.version(input.version)?.spec.data },
    }),
  ),
  update: callTool('update_task', 'Sets the note of a task’s current version.', { version, note }, (input, graph) => ({
    op: 'update',
    version: input.version,
    state: { ...graph.version(input.version)?.state, note: input.note },
  })),
  split: callTool(
    'split_task',
    'Replaces a task by two or more parts.',
    { version, parts: z.array(part) },
    (input) => ({
      op: 'split',
      version: input.version,
      parts: input.parts.map(partOf),
    }),
  ),
  join: callTool(
    'join_tasks',
    'Replaces two or more tasks by one.',
    { versions: z.array(version), ...part.shape },
    ({ versions, ...rest }) => ({ op: 'join', versions, ...partOf(rest) }),
  ),
  close: callTool('close_task', 'Marks a task as finished.', { task }, (input) => ({ op: 'close', ...input })),
  attach: callTool(
    'attach_evidence',
    'Records a finding on one version of a task.',
    { version, source: z.string().describe('Where the finding comes from'), payload: z.string() },
    (input) => ({ op: 'attach', ...input }),
  ),
  depend: callTool('add_dependency', 'Makes a task wait until another has closed.', { task, on: task }, (input) => ({
    op: 'depend',
    ...input,
  })),
  lease: callTool(
    'lease_task',
    'Takes a task for yourself for some steps. Refused if somebody else holds it.',
    { task, steps: z.int().min(1) },
    (input) => ({ op: 'lease', ...input }),
  ),
  release: callTool('release_task', 'Gives up your lease on a task.', { task }, (input) => ({
    op: 'release',
    ...input,
  })),
};

export const viewTool = {
  name: 'view_tasks',
  description: 'Lists the open tasks with their current versions, evidence and leases, and the latest changes.',
  schema: z.object({}),
};
