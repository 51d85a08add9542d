import type { EventOf } from '@teamgraph/core';
import { formatAction } from '@teamgraph/core/trace';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Happening } from '../../episode/model.ts';
import { countUntil } from '../../episode/timed.ts';
import { More } from '../../page/shell.tsx';
import { seconds, someOf } from '../../wording.ts';
import { MomentLink, type Selection } from '../navigation.tsx';
import { matcherFor } from '../search.tsx';
import { endNames, inBrief } from '../terms.ts';

const LINES_AT_FIRST = 30;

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
    case 'job-lost':
      return ['job lost', '', event.job];
    case 'overruled':
      return ['overruled', event.agent, event.message];
    case 'reach':
      return [
        'network',
        '',
        event.groups.length > 1 ? `split into ${event.groups.length} groups` : 'everybody can reach everybody',
      ];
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

interface LogProps {
  readonly events: readonly Happening[];
  readonly episode: number;
  readonly timeMs: number;
  readonly query: string;
}

/** What has happened so far, the newest first. A search covers later events too. */
export function Log({ events, episode, timeMs, query }: LogProps): JSX.Element {
  const [most, setMost] = useState(LINES_AT_FIRST);
  const found = useMemo(() => {
    const matches = matcherFor(query);
    return (
      matches &&
      events.filter((event) => matches([...lineOf(event), ...(event.type === 'message' ? event.to : [])].join(' ')))
    );
  }, [events, events.length, query]);
  const count = found?.length ?? countUntil(events, timeMs);
  if (count === 0) {
    return (
      <p class="empty">{found ? 'Nothing matches.' : 'Nothing has been said or done yet. Press space to play.'}</p>
    );
  }
  const lines = (found ?? events).slice(Math.max(0, count - most), count).map((event) => {
    const [what, who, text] = lineOf(event);
    return (
      <MomentLink to={{ timeMs: event.timeMs, selection: subjectOf(event, episode) }}>
        <span class={event.timeMs > timeMs ? 'later' : 'muted'}>{seconds(event.timeMs)}</span>
        <span class="what" data-what={what}>
          {what}
        </span>
        <span>{who}</span>
        <span class="muted">{text}</span>
      </MomentLink>
    );
  });
  return (
    <div class="log scrolls" tabIndex={-1}>
      {lines.reverse()}
      <More hidden={count - most} onClick={() => setMost(most * 4)} />
    </div>
  );
}
