import { shellWord } from '@teamgraph/core/wording';
import {
  betterFor,
  dimensionOf,
  formatNumber,
  formatSettings,
  isFailed,
  metricOf,
  metricStyle,
  stylesOf,
} from '@teamgraph/statistics';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { CopyButton, IconButton, useFirst } from '../page/shell.tsx';
import type { Evidence } from '../results/points.ts';
import type { Episode, ReportData } from '../results/report-data.ts';
import { amount, capitalised } from '../wording.ts';

const ROWS_AT_FIRST = 100;

const commandFor = ({ path }: ReportData, { id }: Episode): string =>
  `npx teamgraph view ${shellWord(path.replace(/^-/, './-'))} --row ${shellWord(id)}`;

/** A link where a server stands behind the page, and otherwise a command to copy. */
function Replay({ data, episode }: { data: ReportData; episode: Episode }): JSX.Element {
  return data.isServed ? (
    <a href={`replay/${encodeURIComponent(episode.id)}`} target="_blank" rel="noreferrer">
      Open
    </a>
  ) : (
    <CopyButton icon="copy" label="Copy the command that opens its replay" text={() => commandFor(data, episode)} />
  );
}

/** Failures come first, and episodes with no value last. */
function worstFirst(episodes: readonly Episode[], metric: string, better: string | undefined): Episode[] {
  const badness = (episode: Episode): number => {
    const value = metricOf(episode, metric);
    if (value === null) return isFailed(episode) ? Number.MAX_VALUE : -Number.MAX_VALUE;
    return better === 'higher' ? -value : value;
  };
  return episodes.toSorted((a, b) => badness(b) - badness(a));
}

const conditionsOf = (episode: Episode): string[] =>
  [
    dimensionOf(episode, 'pattern'),
    episode.grid,
    episode.task,
    amount(episode.robots, 'robot'),
    ...formatSettings(episode.axes),
  ].flatMap((part) => (part ? String(part) : []));

interface EpisodesProps {
  readonly data: ReportData;
  readonly evidence: Evidence;
  onClose(): void;
}

/** The episodes behind a number, each with a way to its replay. */
export function Episodes({ data, evidence, onClose }: EpisodesProps): JSX.Element {
  const { title, metric = 'completionRate', samples } = evidence;
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const styles = stylesOf(samples);
  const better = betterFor(data.table, metric, styles);
  const episodes = useMemo(() => worstFirst(samples as readonly Episode[], metric, better), [evidence]);
  const [shown, more] = useFirst(episodes, ROWS_AT_FIRST);
  const measured = episodes.filter((episode) => metricOf(episode, metric) !== null);
  const picks = [
    [better ? 'Worst' : 'Highest', episodes[0]],
    ['Typical', measured[Math.floor(measured.length / 2)]],
  ] as const;
  const shared = useMemo(
    () => episodes.map(conditionsOf).reduce((kept, own) => kept.filter((part) => own.includes(part))),
    [episodes],
  );
  const whatOf = (episode: Episode): string =>
    conditionsOf(episode)
      .filter((part) => !shared.includes(part))
      .join(', ') || episode.task;
  return (
    <dialog ref={dialog} class="panel episodes" aria-label="Episodes" onClose={onClose}>
      <header>
        <h2>
          {title}: {amount(episodes.length, 'episode')}
        </h2>
        <IconButton icon="close" label="Close (Esc)" onClick={onClose} />
      </header>
      <p class="muted">
        {shared.join(', ')}.{' '}
        {!data.isServed &&
          'Run a command in the folder where the report was made, or use “report --serve” to open replays with a click.'}
      </p>
      <div class="picks">
        {picks.map(
          ([name, episode]) =>
            episode && (
              <>
                <span>
                  <b>{name}</b> {formatNumber(metricOf(episode, metric))}
                </span>
                {data.isServed ? (
                  <span>{`${whatOf(episode)}, seed ${episode.seed}`}</span>
                ) : (
                  <code>{commandFor(data, episode)}</code>
                )}
                <Replay data={data} episode={episode} />
              </>
            ),
        )}
      </div>
      <table>
        <thead>
          <tr>
            <th>Episode</th>
            <th>Seed</th>
            <th>{capitalised(metricStyle(metric, styles).description)}</th>
            <th>Ending</th>
            <th class="why">Diagnosis</th>
            <th>Replay</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((episode) => (
            <tr key={episode.id}>
              <td>{whatOf(episode)}</td>
              <td>{episode.seed}</td>
              <td>{formatNumber(metricOf(episode, metric))}</td>
              <td>{episode.end}</td>
              <td class="why">
                {episode.problems?.map((problem) => (
                  <p>{problem}</p>
                ))}
              </td>
              <td>
                <Replay data={data} episode={episode} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </dialog>
  );
}
