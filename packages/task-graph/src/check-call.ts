import type { GraphCall, TaskPart, TaskSpec, TaskState } from './types.ts';

const isText = (value: unknown): boolean => typeof value === 'string';
const isOptionalText = (value: unknown): boolean => value === undefined || isText(value);
const isTextList = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const need = (isMet: boolean, requirement: string): string | undefined => (isMet ? undefined : requirement);

const checkSpec = (spec?: TaskSpec): string | undefined => need(isText(spec?.goal), '"spec" with a "goal" text');
const checkState = (state?: TaskState): string | undefined => need(isText(state?.note), '"state" with a "note" text');
const checkTask = (task: unknown): string | undefined => need(isText(task), '"task", an id such as k1');
const checkVersion = (version: unknown): string | undefined => need(isText(version), '"version", an id such as q1');

function checkPart(part?: TaskPart): string | undefined {
  return (
    checkSpec(part?.spec) ??
    (part?.state === undefined ? undefined : checkState(part.state)) ??
    (part?.task === undefined ? undefined : checkTask(part.task))
  );
}

/** What a malformed call needs and lacks. Written out because a schema would cost more than the call itself. */
export function unmetNeed(call: GraphCall): string | undefined {
  switch (call?.op) {
    case 'open':
      return (
        checkPart(call) ??
        need(isOptionalText(call.key), '"key" to be a text') ??
        need(call.after === undefined || isTextList(call.after), '"after" to be a list of task ids')
      );
    case 'edit':
      return checkVersion(call.version) ?? checkSpec(call.spec);
    case 'update':
      return checkVersion(call.version) ?? checkState(call.state);
    case 'split':
      return (
        checkVersion(call.version) ??
        need(Array.isArray(call.parts) && call.parts.length >= 2, 'two or more "parts"') ??
        call.parts.map(checkPart).find(isText)
      );
    case 'join':
      return need(isTextList(call.versions) && call.versions.length >= 2, 'two or more "versions"') ?? checkPart(call);
    case 'attach':
      return (
        checkVersion(call.version) ?? need(isText(call.source) && isText(call.payload), '"source" and "payload" texts')
      );
    case 'depend':
      return checkTask(call.task) ?? need(isText(call.on), '"on", a task id');
    case 'lease':
      return (
        checkTask(call.task) ??
        need(Number.isSafeInteger(call.steps) && call.steps >= 1, '"steps", a whole number from 1') ??
        need(isOptionalText(call.holder) && isOptionalText(call.from), '"holder" and "from" to be names')
      );
    case 'close':
    case 'release':
      return checkTask(call.task);
    default:
      return '"op": open, edit, update, split, join, close, attach, depend, lease or release';
  }
}
