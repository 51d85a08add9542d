import type { ActionError } from '@teamgraph/core';
import { formatAction } from '@teamgraph/core/trace';
import type { JSX } from 'preact';
import { type Act, doingAt, type RobotLane, unfinishedAt } from '../../episode/lanes.ts';
import { countUntil, stretchAt } from '../../episode/timed.ts';
import { amount } from '../../wording.ts';
import type { Subject } from './agent.tsx';
import { Story } from './story.tsx';

const errorText = (error: ActionError | undefined): string | undefined => error && `${error.code}: ${error.message}`;

export function RobotDetails({ lane, episode, timeMs }: Subject & { lane: RobotLane }): JSX.Element {
  const act = stretchAt(lane.acts, timeMs);
  const unfinished = unfinishedAt(lane, timeMs);
  const ended = lane.acts.findLastIndex(({ endMs }) => endMs <= timeMs) + 1;
  return (
    <>
      <p class="state">
        <b>{doingAt(lane, timeMs) ?? 'Idle'}</b>
        <span class="muted">
          {act && `steps ${act.event.startStep} to ${act.event.step}`}
          {unfinished && `since step ${unfinished.startStep}`}
        </span>
      </p>
      {act?.event.error && <p class="problem">Ends with {errorText(act.event.error)}</p>}
      <p class="muted">
        {lane.type}. So far: {amount(countUntil(lane.jobsDone, timeMs), 'job')} done,{' '}
        {amount(countUntil(lane.failures, timeMs), 'failure')}.
      </p>
      {ended > 0 && (
        <Story
          title="Before that"
          count={ended}
          lineAt={(index) => {
            const { event, startMs, endMs } = lane.acts[index] as Act;
            return {
              to: { timeMs: startMs, durationMs: endMs - startMs, selection: { episode, kind: 'robot', id: lane.id } },
              when: `step ${event.startStep}`,
              text: formatAction(event.action),
              problem: errorText(event.error),
            };
          }}
        />
      )}
    </>
  );
}
