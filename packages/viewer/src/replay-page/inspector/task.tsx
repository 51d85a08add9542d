import type { TeamTask } from '@teamgraph/core';
import type { JSX } from 'preact';
import type { GraphHistory, TaskMoment } from '../../episode/graph-history.ts';
import { seconds } from '../../wording.ts';
import { inBrief } from '../terms.ts';
import { Facts } from './call.tsx';
import { Story } from './story.tsx';

function fieldsOf({ version: { spec, state } }: TeamTask): Record<string, string> {
  const fields = { goal: spec.goal, rule: spec.rule, ...spec.data, note: state.note, ...state.data };
  return Object.fromEntries(
    Object.entries(fields).flatMap(([name, value]) =>
      value === undefined || value === '' ? [] : [[name, inBrief(value)]],
    ),
  );
}

/** Each field that a new version changed, with what it was. */
function differences(task: TeamTask, before: TeamTask | undefined): string[] {
  const [now, was] = [fieldsOf(task), before ? fieldsOf(before) : {}];
  return Object.keys({ ...now, ...was })
    .filter((name) => now[name] !== was[name])
    .map(
      (name) =>
        `${name}: ${was[name] === undefined ? '' : `“${was[name]}” → `}${now[name] === undefined ? 'none' : `“${now[name]}”`}`,
    );
}

function changeText({ task, status, by }: TaskMoment, before: TaskMoment | undefined): string {
  const { version, lease, evidence, after } = task;
  const author = by ? ` by ${by.author}` : '';
  const latest = evidence.at(-1);
  if (status === 'replaced') return `replaced in a ${by?.op}${author}`;
  if (status === 'undone') return `undone when a write${author} arrived`;
  if (status === 'closed') return `closed${author}`;
  if (version.id !== before?.task.version.id) {
    const parents = version.parents.length > 0 ? ` of ${version.parents.join(', ')}` : '';
    return [`${version.id}: ${version.op}${parents} by ${version.author}`, ...differences(task, before?.task)].join(
      '\n',
    );
  }
  if (before.status !== 'open') return `open again once a write${author} arrived`;
  if (latest && evidence.length !== before.task.evidence.length)
    return `evidence by ${latest.author} on ${latest.version}, from ${latest.source}: ${latest.payload}`;
  const was = before.task.lease;
  if (lease && (lease.holder !== was?.holder || lease.expiresAtStep !== was.expiresAtStep))
    return `leased to ${lease.holder} until step ${lease.expiresAtStep}${by && by.author !== lease.holder ? `,${author}` : ''}`;
  if (was && !lease) return by?.op === 'release' ? `lease released${author}` : `the lease of ${was.holder} ended`;
  return `${after.length > 0 ? `waits for ${after.join(', ')}` : 'ready'}${by ? `, after a ${by.op}${author}` : ''}`;
}

export function TaskDetails({
  history,
  id,
  timeMs,
}: {
  history: GraphHistory;
  id: string;
  timeMs: number;
}): JSX.Element {
  const story = history.story(id, timeMs);
  const spec = story.at(-1)?.task.version.spec;
  if (!spec) return <p class="muted">It has not been opened yet.</p>;
  return (
    <>
      <Facts lines={[['goal', spec.goal], ...(spec.rule ? [['rule', spec.rule] as const] : [])]} />
      <Story
        title="Its versions, leases and evidence"
        count={story.length}
        lineAt={(index) => {
          const moment = story[index] as TaskMoment;
          return {
            to: { timeMs: moment.timeMs },
            when: seconds(moment.timeMs),
            text: changeText(moment, story[index - 1]),
          };
        }}
      />
    </>
  );
}
