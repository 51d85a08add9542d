import type { EventOf } from '@teamgraph/core';
import { formatAction } from '@teamgraph/core/trace';
import type { JSX } from 'preact';
import type { EpisodeModel, Happening } from '../../episode/model.ts';
import { countUntil } from '../../episode/timed.ts';
import { seconds, someOf } from '../../wording.ts';
import { MomentLink, type Selection } from '../navigation.tsx';
import { endNames, inBrief } from '../terms.ts';

const MAX_LINES = 30;

export function messageText({ kind, content }: EventOf<'message'>): string {
  if (kind !== 'message') return kind === 'progress' ? 'its robots ended a wait' : 'a notification, with no text';
  return content?.text ?? inBrief(content?.data ?? content?.intents ?? '');
}

function lineOf(event: Happening): [what: string, who: string, text: string] {
  switch (event.type) {
    case 'message':
      return [event.interrupts ? 'interrupt' : 'message', `${event.from} → ${someOf(event.to, 2)}`, messageText(event)];
    case 'delivery':
      return [event.fate, event.to, `message ${event.id} ${event.fate === 'lost' ? 'never arrived' : 'arrived late'}`];
    case 'post':
      return ['post', event.agent, event.text];
    case 'refusal':
      return ['refused', event.agent, event.message];
    case 'job':
      return ['job done', event.by ?? '', event.job];
    case 'action':
      return ['failure', event.robot, `${formatAction(event.action)}: ${event.error?.message}`];
    case 'world':
      return ['world', event.name, inBrief(event.data ?? '')];
    case 'operator':
      return ['operator', '', event.text];
    case 'fault':
      return ['fault', event.subject, event.fault === 'broken' ? 'broke down' : 'went silent'];
    case 'end':
      return ['end', endNames[event.end], event.stop?.message ?? ''];
  }
}

function subjectOf(event: Happening, episode: number): Selection | undefined {
  if (event.type === 'action') return { episode, kind: 'robot', id: event.robot };
  const id = event.type === 'message' ? event.from : 'agent' in event && event.agent;
  return id ? { episode, kind: 'agent', id } : undefined;
}

/** What has happened lately, the newest first. */
export function Log({ model, episode, timeMs }: { model: EpisodeModel; episode: number; timeMs: number }): JSX.Element {
  const count = countUntil(model.log, timeMs);
  if (count === 0)
    return <p class="empty">Messages, posts, jobs and failures are listed here as they happen. Press space to play.</p>;
  const lines = model.log.slice(Math.max(0, count - MAX_LINES), count).map((event) => {
    const [what, who, text] = lineOf(event);
    return (
      <MomentLink to={{ timeMs: event.timeMs, selection: subjectOf(event, episode) }}>
        <span class="muted">{seconds(event.timeMs)}</span>
        <span class="what" data-what={what}>
          {what}
        </span>
        <span>{who}</span>
        <span class="muted" title={text}>
          {text}
        </span>
      </MomentLink>
    );
  });
  return <div class="log">{lines.reverse()}</div>;
}
