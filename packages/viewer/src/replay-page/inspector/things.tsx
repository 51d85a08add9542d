import { formatAction } from '@teamgraph/core/trace';
import type { JSX } from 'preact';
import type { GraphHistory, TaskMoment } from '../../episode/graph-history.ts';
import type { RobotLane } from '../../episode/lanes.ts';
import { countUntil, stretchAt } from '../../episode/timed.ts';
import { amount, seconds } from '../../wording.ts';
import { MomentLink } from '../navigation.tsx';
import type { Subject } from './agent.tsx';
import { Facts } from './call.tsx';

const MAX_LINES = 20;

export function RobotDetails({ lane, episode, timeMs }: Subject & { lane: RobotLane }): JSX.Element {
  const act = stretchAt(lane.acts, timeMs);
  const ended = lane.acts.slice(0, lane.acts.findLastIndex(({ endMs }) => endMs <= timeMs) + 1);
  return (
    <>
      <p class="state">
        <b>{act ? formatAction(act.event.action) : 'Idle'}</b>
        {act && (
          <span class="muted">
            steps {act.event.startStep} to {act.event.step}
          </span>
        )}
      </p>
      {act?.event.error && (
        <p class="problem">
          Ends with {act.event.error.code}: {act.event.error.message}
        </p>
      )}
      <p class="muted">
        {lane.type}. So far: {amount(countUntil(lane.jobsDone, timeMs), 'job')} done,{' '}
        {amount(countUntil(lane.failures, timeMs), 'failure')}.
      </p>
      {ended.length > 0 && <h3 class="divider">Before that</h3>}
      <div class="story">
        {ended
          .slice(-MAX_LINES)
          .reverse()
          .map(({ event, startMs, endMs }) => (
            <MomentLink
              to={{ timeMs: startMs, durationMs: endMs - startMs, selection: { episode, kind: 'robot', id: lane.id } }}
            >
              <span class="muted">step {event.startStep}</span>
              <span>
                {formatAction(event.action)}
                {event.error && (
                  <span class="problem">
                    {event.error.code}: {event.error.message}
                  </span>
                )}
              </span>
            </MomentLink>
          ))}
      </div>
    </>
  );
}

function changeText({ task, status }: TaskMoment, before: TaskMoment | undefined): string {
  const { version, lease, evidence } = task;
  const latest = evidence.at(-1);
  if (status !== 'open') return status;
  if (version !== before?.task.version) {
    const parents = version.parents.length > 0 ? ` of ${version.parents.join(', ')}` : '';
    return `${version.id}: ${version.op}${parents} by ${version.author}. ${version.state.note}`;
  }
  if (latest && latest !== before.task.evidence.at(-1))
    return `evidence on ${latest.version} from ${latest.source}: ${latest.payload}`;
  if (lease && lease.expiresAtStep !== before.task.lease?.expiresAtStep)
    return `leased to ${lease.holder} until step ${lease.expiresAtStep}`;
  if (lease?.holder !== before.task.lease?.holder) return lease ? `leased to ${lease.holder}` : 'lease ended';
  return task.after.length > 0 ? `waits for ${task.after.join(', ')}` : 'ready';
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
  const changes = story.map((moment, index) => (
    <MomentLink to={{ timeMs: moment.timeMs }}>
      <span class="muted">{seconds(moment.timeMs)}</span>
      <span>{changeText(moment, story[index - 1])}</span>
    </MomentLink>
  ));
  return (
    <>
      <Facts lines={[['goal', spec.goal], ...(spec.rule ? [['rule', spec.rule] as const] : [])]} />
      <h3 class="divider">Its versions, leases and evidence</h3>
      <div class="story">{changes.slice(-MAX_LINES).reverse()}</div>
    </>
  );
}
