import { type StructuredToolInterface, tool } from '@langchain/core/tools';
import type { GraphCall, GraphOp, TaskGraph, TaskPart, TaskSpec, ViewOptions } from '@teamgraph/task-graph';
import { z } from 'zod';

export interface TaskGraphToolOptions {
  /** The name that the agent's calls bear in the graph. */
  readonly author: string;
  /** The time of a call, on your own clock. Leases count its steps. Both are 0 when left out. */
  readonly now?: () => { readonly step: number; readonly seconds: number };
  /** The calls to offer beside `view_tasks`; all when left out. */
  readonly calls?: readonly GraphOp[];
  /** Bounds on what `view_tasks` returns. */
  readonly view?: ViewOptions;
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

/**
 * A task graph as LangChain tools, in one agent's hands. Each tool returns JSON. A refused call is a result like any
 * other, with its code and reason, so that the model can try again.
 */
export function taskGraphTools<S, T>(
  typedGraph: TaskGraph<S, T>,
  { author, now = () => ({ step: 0, seconds: 0 }), calls, view }: TaskGraphToolOptions,
): StructuredToolInterface[] {
  const graph = typedGraph as TaskGraph;
  const offer = <Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    toCall: (input: z.infer<z.ZodObject<Shape>>) => GraphCall,
  ): StructuredToolInterface =>
    tool((input) => JSON.stringify(graph.apply(toCall(input as z.infer<z.ZodObject<Shape>>), { author, ...now() })), {
      name,
      description,
      schema: z.object(shape),
    });

  const tools: Record<GraphOp, StructuredToolInterface> = {
    open: offer(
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
    edit: offer('edit_task', 'Changes the goal of a task’s current version.', { version, ...specShape }, (input) => ({
      op: 'edit',
      version: input.version,
      spec: { ...specOf(input), data: graph.version(input.version)?.spec.data },
    })),
    update: offer('update_task', 'Sets the note of a task’s current version.', { version, note }, (input) => ({
      op: 'update',
      version: input.version,
      state: { ...graph.version(input.version)?.state, note: input.note },
    })),
    split: offer('split_task', 'Replaces a task by two or more parts.', { version, parts: z.array(part) }, (input) => ({
      op: 'split',
      version: input.version,
      parts: input.parts.map(partOf),
    })),
    join: offer(
      'join_tasks',
      'Replaces two or more tasks by one.',
      { versions: z.array(version), ...part.shape },
      ({ versions, ...rest }) => ({ op: 'join', versions, ...partOf(rest) }),
    ),
    close: offer('close_task', 'Marks a task as finished.', { task }, (input) => ({ op: 'close', ...input })),
    attach: offer(
      'attach_evidence',
      'Records a finding on one version of a task.',
      { version, source: z.string().describe('Where the finding comes from'), payload: z.string() },
      (input) => ({ op: 'attach', ...input }),
    ),
    depend: offer('add_dependency', 'Makes a task wait until another has closed.', { task, on: task }, (input) => ({
      op: 'depend',
      ...input,
    })),
    lease: offer(
      'lease_task',
      'Takes a task for yourself for some steps. Refused if somebody else holds it.',
      { task, steps: z.int().min(1) },
      (input) => ({ op: 'lease', ...input }),
    ),
    release: offer('release_task', 'Gives up your lease on a task.', { task }, (input) => ({
      op: 'release',
      ...input,
    })),
  };
  const viewTasks = tool(() => JSON.stringify(graph.view(view)), {
    name: 'view_tasks',
    description: 'Lists the open tasks with their current versions, evidence and leases, and the latest changes.',
    schema: z.object({}),
  });
  return [viewTasks, ...(calls?.map((op) => tools[op]) ?? Object.values(tools))];
}
