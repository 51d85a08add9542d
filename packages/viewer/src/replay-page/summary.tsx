import { invalidText } from '@teamgraph/statistics';
import type { JSX } from 'preact';
import { isTurn, type Span } from '../episode/lanes.ts';
import type { EpisodeModel } from '../episode/model.ts';
import { MAX_EVENTS } from '../episode/payload.ts';
import { blameFor, costliest } from '../episode/waits.ts';
import { amount, figure, percent, seconds, someOf } from '../wording.ts';
import { MomentLink, toSpan } from './navigation.tsx';
import { headlineOf, type Overview } from './overview.ts';
import type { Recording } from './recording.ts';
import { endNames, type Tone, tones } from './terms.ts';

/** A measure with a longer description goes by its heading. */
const MAX_NAME_LENGTH = 24;
const toneOrder = Object.keys(tones) as Tone[];

function noticeOf({ model, isLive, isOffline, isTooLong, name }: Recording): string | undefined {
  const where = `${seconds(model.endMs)}, step ${figure(model.clock.stepAt(model.endMs))}`;
  if (isTooLong) return `${name}: only the first ${amount(MAX_EVENTS, 'event')} are shown, up to ${where}.`;
  if (isOffline)
    return `The connection was lost at ${where}. The page goes on as soon as it is back, if the command is still running.`;
  if (model.end) return model.end.stop && `${name}: ${model.end.stop.message}`;
  return isLive ? undefined : `${name}: this trace is cut off at ${where}. Every figure is of the part before that.`;
}

function Outcome({
  recording: { model, name, differences, isLive, isOffline, measures },
  metrics,
}: Overview): JSX.Element {
  const end = model.end?.end;
  const tokens = metrics.inputTokens === null ? null : metrics.inputTokens + (metrics.outputTokens ?? 0);
  const effort = [
    metrics.messages !== null && amount(metrics.messages, 'message'),
    !!metrics.transmissions && amount(metrics.transmissions, 'transmission'),
    amount(metrics.plannerCalls, 'call'),
    invalidText({ invalidShare: metrics.invalidDecisions / metrics.decisions }),
    tokens !== null && amount(tokens, 'token'),
  ].filter(Boolean);
  const own = measures.map(({ heading, description, value }) => {
    const [, what = description, unit = ''] = description.match(/^(.*) \((.*)\)$/) ?? [];
    return `${what.length > MAX_NAME_LENGTH ? heading.toLowerCase() : what} ${figure(value)}${unit && `\u00a0${unit}`}`;
  });
  return (
    <div class="outcome">
      <h2>
        <span>{name}</span>
        <span class={`pill end-${end}`}>
          {end ? endNames[end] : isOffline ? 'Offline' : isLive ? 'Running' : 'Cut off'}
        </span>
      </h2>
      {differences.length > 0 && <p class="differences">{differences.join(', ')}</p>}
      <p>
        {metrics.completionRate !== null && <b>{percent(metrics.completionRate)} done, </b>}
        <b>{seconds(model.endMs)}</b>, {amount(metrics.steps, 'step')}
        {metrics.efficiency !== null && `, efficiency ${figure(Number(metrics.efficiency.toPrecision(2)))}`}
      </p>
      <p class="muted">{[...effort, ...own].join(', ')}</p>
    </div>
  );
}

function Budget({ overview: { toneMs, metrics }, scaleMs }: { overview: Overview; scaleMs: number }): JSX.Element {
  const applies = (tone: Tone): boolean =>
    (tone !== 'W' || metrics.waitingSeconds !== null) && (tone !== 'I' || metrics.interruptionSeconds !== null);
  return (
    <div class="budget">
      <div class="bar" role="img" aria-label="Time in each stage, summed over agents">
        {toneOrder.map(
          (tone) =>
            toneMs[tone] > 0 && (
              <i key={tone} class={`tone-${tone}`} style={{ width: `${(100 * toneMs[tone]) / scaleMs}%` }} />
            ),
        )}
      </div>
      <dl>
        {toneOrder.map((tone) => (
          <div key={tone} title={`${tones[tone].meaning}. Summed over agents.`} data-tone={tone}>
            <dt>
              <i class={`swatch tone-${tone}`}>{tone === 'frozen' ? '' : tone}</i>
              {tones[tone].name}
            </dt>
            <dd>{applies(tone) ? seconds(toneMs[tone]) : '–'}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

const COSTLIEST = 3;
const listTitles = { W: 'Longest waits', I: 'Longest interruptions', R: 'Longest turns' };

function Costliest({
  stage,
  model,
  episode,
}: {
  stage: keyof typeof listTitles;
  model: EpisodeModel;
  episode: number;
}): JSX.Element {
  const spans = costliest(model, stage, COSTLIEST);
  const remarkOn = (span: Span): string => {
    if (isTurn(span)) return span.by ? `by ${span.by}` : `at step ${model.clock.stepAt(span.startMs)}`;
    return `for ${someOf([...new Set(blameFor(model, span).map(({ turn }) => turn.agent))], 2)}`;
  };
  return (
    <section class="costliest" aria-label={listTitles[stage]}>
      <h3>{listTitles[stage]}</h3>
      {spans.length === 0 && <p class="muted">None</p>}
      {spans.map((span) => (
        <MomentLink key={`${span.agent} ${span.startMs}`} to={toSpan(episode, span)}>
          <b>{seconds(model.durationOf(span))}</b> {span.agent} <span class="muted">{remarkOn(span)}</span>
        </MomentLink>
      ))}
    </section>
  );
}

export function Summary({
  overviews,
  notices: given,
}: {
  overviews: readonly Overview[];
  notices: readonly string[];
}): JSX.Element {
  const headline = headlineOf(overviews);
  const scaleMs = Math.max(1, ...overviews.map(({ totalMs }) => totalMs));
  const conditions = overviews.map(
    ({ recording: { model } }) => `${model.header.task} ${model.header.robots} ${model.header.seed}`,
  );
  const listed = (['W', 'I', 'R'] as const)
    .filter((stage) => overviews.some(({ toneMs }) => toneMs[stage] > 0))
    .slice(0, 2);
  const notices = [
    ...given,
    ...overviews.map(({ recording }) => noticeOf(recording)),
    new Set(conditions).size > 1 &&
      'These episodes differ in task, team size or seed, so they did not face the same world.',
  ];
  return (
    <section class="panel summary" aria-label="Summary">
      <div class="headline">
        <h1>{headline?.title}</h1>
        <p class="muted">{headline?.reason}</p>
      </div>
      {notices.map(
        (notice) =>
          notice && (
            <p key={notice} class="notice" role="status">
              {notice}
            </p>
          ),
      )}
      {overviews.map((overview, episode) => {
        const { model } = overview.recording;
        return (
          <div class="episode-summary" key={overview.recording.name}>
            <Outcome {...overview} />
            <Budget overview={overview} scaleMs={scaleMs} />
            {listed.map((stage) => (
              <Costliest key={stage} stage={stage} model={model} episode={episode} />
            ))}
          </div>
        );
      })}
    </section>
  );
}
