import { sum } from 'd3-array';
import type { JSX } from 'preact';
import { type AgentLane, isTurn, type Span, type Turn } from '../../episode/lanes.ts';
import { latestBegun, overlapping } from '../../episode/timed.ts';
import { blameFor } from '../../episode/waits.ts';
import { seconds, someOf } from '../../wording.ts';
import { MomentLink, toSpan } from '../navigation.tsx';
import { messageText } from '../record/log.tsx';
import type { Recording } from '../recording.ts';
import { causeNames, toneAt, tones } from '../terms.ts';
import { CallView, Facts } from './call.tsx';

const MAX_CULPRITS = 8;

export interface Subject {
  readonly recording: Recording;
  readonly episode: number;
  readonly timeMs: number;
}

function reasonFor({ by, causes }: Turn): string {
  if (causes.includes('start')) return 'at the start';
  return by ? `interrupted by ${by}` : causes.map((cause) => (causeNames[cause] ?? cause).toLowerCase()).join(', ');
}

/** The turns of others that a span had to sit out, each a link. */
function Culprits({ recording: { model }, episode, span }: Subject & { span: Span }): JSX.Element | null {
  const blames = blameFor(model, span);
  const [most] = blames;
  if (!most) return null;
  return (
    <section class="culprits" aria-label="Caused by">
      <h3>{span.stage === 'W' ? 'Kept waiting by' : 'Frozen by'}</h3>
      {blames
        .slice(0, MAX_CULPRITS)
        .sort((a, b) => a.turn.startMs - b.turn.startMs)
        .map(({ turn, shareMs }) => (
          <MomentLink key={`${turn.agent} ${turn.startMs}`} to={toSpan(episode, turn)}>
            <i class={`swatch tone-${turn.stage}`}>{turn.stage}</i>
            <span>
              <b>{turn.agent}</b> <span class="muted">{reasonFor(turn)}</span>
            </span>
            <span class="bar">
              <i class="tone-W" style={{ width: `${(100 * shareMs) / most.shareMs}%` }} />
            </span>
            <span>{seconds(shareMs)}</span>
          </MomentLink>
        ))}
      {blames.length > MAX_CULPRITS && <p class="muted">and {blames.length - MAX_CULPRITS} shorter turns</p>}
    </section>
  );
}

function TurnView({ recording, turn }: { recording: Recording; turn: Turn }): JSX.Element {
  const { model } = recording;
  const received = turn.calls.flatMap(({ request }) => request.messages).flatMap((id) => model.message(id) ?? []);
  const lines = [
    ...turn.listens.map(
      (listen) =>
        [
          'listened',
          `${seconds(model.durationOf(listen))} for ${someOf(listen.from)}${listen.hasExpired ? ', in vain' : ''}`,
        ] as const,
    ),
    ...received.map((message) => [`from ${message.from}`, messageText(message)] as const),
    ...turn.sent.map(
      (message) => ['sent', `to ${someOf(message.to, 6)}${message.interrupts ? ', interrupting' : ''}`] as const,
    ),
  ];
  return (
    <>
      {lines.length > 0 && <Facts lines={lines} />}
      {turn.refusals.map((refusal) => (
        <p key={refusal} class="problem">
          Refused: {refusal}
        </p>
      ))}
      {turn.calls.map((call) => (
        <CallView key={call.request.id} call={call} recording={recording} />
      ))}
      {turn.calls.length === 0 && <p class="muted">This turn made no planner call.</p>}
    </>
  );
}

export function AgentDetails({ lane, ...subject }: Subject & { lane: AgentLane }): JSX.Element {
  const { recording, timeMs } = subject;
  const { model } = recording;
  const span = latestBegun(lane.spans, timeMs);
  const turn = latestBegun(lane.turns, timeMs);
  if (!span) return <p class="muted">It has not started.</p>;
  const tone = toneAt(model, lane.id, timeMs);
  // Of a stay in X, only the present stop of the world is of interest.
  const [stop] = tone === 'frozen' ? overlapping(model.stops, timeMs, timeMs + 1) : [];
  const shown = stop
    ? { ...span, startMs: Math.max(stop.startMs, span.startMs), endMs: Math.min(stop.endMs, span.endMs) }
    : span;
  const frozenMs =
    tone === 'X'
      ? sum(
          overlapping(model.stops, span.startMs, span.endMs),
          (one) => Math.min(model.endOf(one), span.endMs) - Math.max(one.startMs, span.startMs),
        )
      : 0;
  return (
    <>
      <p class="state">
        <i class={`swatch tone-${tone}`}>{span.stage}</i>
        <b>
          {tones[tone].name} for {seconds(model.durationOf(shown))}
        </b>
        <span class="muted">
          from {seconds(shown.startMs)}
          {isTurn(span) && `: ${reasonFor(span)}`}
          {frozenMs > 0 && `, ${seconds(frozenMs)} of it frozen`}
        </span>
      </p>
      {(tone === 'W' || tone === 'frozen') && <Culprits {...subject} span={shown} />}
      {turn && turn !== span && (
        <h3 class="divider">
          Its last turn <span class="muted">{reasonFor(turn)}</span>
        </h3>
      )}
      {turn && <TurnView recording={recording} turn={turn} />}
    </>
  );
}
