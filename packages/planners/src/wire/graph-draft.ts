import type { Intent, Request, TaskSpecData, TaskStateData, TeamGraphCall, TeamGraphView } from '@teamgraph/core';
import { THIS_TASK } from '@teamgraph/core';
import { TaskGraph, type TaskPart, type TaskSpec, type TaskState } from '@teamgraph/task-graph';
import { newTaskId } from './vocabulary.ts';

/** A graph call as a model makes it. It names tasks, and writes to the versions of them that the model was shown. */
export interface ModelGraphCall {
  readonly op: string;
  readonly tasks: readonly string[];
  /** An update without one keeps the task's note. */
  readonly text?: string;
  readonly jobs: readonly string[];
  readonly intents: readonly Intent[];
}

export interface GraphDraft {
  /** A batch for the real graph. Refused calls stay in it, so that the trace counts them. */
  readonly calls: readonly TeamGraphCall[];
  /** What each call came to, in the model's own ids. */
  readonly results: readonly string[];
  readonly madeTasks: number;
}

type Group = [ModelGraphCall, ...ModelGraphCall[]];

/** A split is written as one call for each part, and a join of many tasks as one call for each further task. */
function grouped(calls: readonly ModelGraphCall[]): Group[] {
  const groups: Group[] = [];
  for (const call of calls) {
    const group = groups.at(-1);
    const continues = ['split', 'join'].includes(call.op) && group?.[0].op === call.op;
    if (continues && group[0].tasks[0] === call.tasks[0]) group.push(call);
    else groups.push([call]);
  }
  return groups;
}

/** Only an update can add intents to a task that exists, so it follows a call that bears some. */
function withUpdates(call: ModelGraphCall): ModelGraphCall[] {
  const needsUpdate = ['edit', 'attach'].includes(call.op) && call.intents.length > 0;
  return needsUpdate ? [call, { ...call, op: 'update', text: undefined }] : [call];
}

function merged([first, ...rest]: Group): ModelGraphCall {
  const all = [first, ...rest];
  return {
    ...first,
    text: [...new Set(all.map(({ text }) => text).filter(Boolean))].join('; '),
    jobs: [...new Set(all.flatMap(({ jobs }) => jobs))],
    intents: all.flatMap(({ intents }) => intents),
  };
}

const specOf = ({ text = '', jobs }: ModelGraphCall): TaskSpec<TaskSpecData> => ({ goal: text, data: { jobs } });
const stateOf = (note: string, intents: readonly Intent[]): TaskState<TaskStateData> => ({ note, data: { intents } });

function partOf(call: ModelGraphCall): TaskPart<TaskSpecData, TaskStateData> {
  return { spec: specOf(call), state: stateOf('', call.intents) };
}

/** Tries a decision's graph calls on a scratch copy of the graph that its request shows. */
export function draftGraphCalls(
  view: TeamGraphView,
  modelCalls: readonly ModelGraphCall[],
  { agent, step, seconds, observation }: Request,
): GraphDraft {
  const draft = TaskGraph.draft(view);
  const draftIds = new Map<string, string>();
  const modelIds = new Map<string, string>();
  const draftId = (id = ''): string => draftIds.get(id) ?? id;
  const versionOf = (id?: string): string => draft.task(draftId(id))?.version.id ?? draftId(id);

  const translate = (group: Group): TeamGraphCall => {
    const [call] = group;
    const [task, version] = [draftId(call.tasks[0]), versionOf(call.tasks[0])];
    const before = draft.task(task)?.version;
    switch (call.op) {
      case 'open':
        return { op: 'open', ...partOf(call) };
      case 'edit':
        return { op: 'edit', version, spec: { ...specOf(call), data: { ...before?.spec.data, jobs: call.jobs } } };
      case 'update': {
        const isRestated = (old: Intent): boolean =>
          call.intents.some((n) => n.job === old.job && n.agent === old.agent);
        const standing =
          before?.state.data?.intents?.filter(
            (old) => !isRestated(old) && old.kind !== 'release' && (old.job === THIS_TASK || observation.job(old.job)),
          ) ?? [];
        const data = { ...before?.state.data, intents: [...standing, ...call.intents] };
        return { op: 'update', version, state: { note: call.text ?? before?.state.note ?? '', data } };
      }
      case 'split':
        return { op: 'split', version, parts: group.map(partOf) };
      case 'join':
        return {
          op: 'join',
          versions: [version, ...group.map(({ tasks }) => versionOf(tasks[1]))],
          ...partOf(merged(group)),
        };
      case 'attach':
        return { op: 'attach', version, source: agent, payload: call.text ?? '' };
      case 'depend':
        return { op: 'depend', task, on: draftId(call.tasks[1]) };
      default:
        return { op: 'close', task };
    }
  };

  const calls: TeamGraphCall[] = [];
  const results = grouped(modelCalls.flatMap(withUpdates)).map((group) => {
    const call = translate(group);
    calls.push(call);
    const result = draft.apply(call, { author: agent, step, seconds });
    const heading = `${call.op}(${group[0].tasks.join(', ')})`;
    if (!result.ok)
      return `${heading} was refused: ${result.message.replace(/\$\d+/g, (id) => modelIds.get(id) ?? id)}`;
    if (call.op === 'edit' || call.op === 'update' || result.made.length === 0) return `${heading} is done`;
    const names = result.made.map(({ task }) => {
      const name = newTaskId(draftIds.size + 1);
      draftIds.set(name, task);
      modelIds.set(task, name);
      return name;
    });
    return `${heading} made ${names.join(', ')}`;
  });
  return { calls, results, madeTasks: draftIds.size };
}
