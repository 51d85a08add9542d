import type { JSX } from 'preact';
import { figure, seconds } from '../../wording.ts';
import type { Overview } from '../overview.ts';
import { causeNames } from '../terms.ts';

const MAX_AGENTS = 5;

function CauseTable({ overview, title }: { overview: Overview; title: string }): JSX.Element {
  const { causes, metrics } = overview;
  const culprits = Object.entries(metrics.waitingCausedSeconds)
    .filter(([, caused]) => caused > 0)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_AGENTS);
  return (
    <section class="causes">
      <table>
        <thead>
          <tr>
            <th>{title}</th>
            <th>Turns</th>
            <th>Deciding</th>
            <th title="The time that others waited for these turns">Waiting</th>
            <th title="The time that others stood frozen by these turns">Frozen</th>
          </tr>
        </thead>
        <tbody>
          {causes.map(({ cause, turns, decidingMs, waitingMs, frozenMs }) => (
            <tr key={cause}>
              <th>
                <i class={`swatch tone-${cause === 'message' ? 'I' : 'R'}`} /> {causeNames[cause] ?? cause}
              </th>
              <td>{figure(turns)}</td>
              <td>{seconds(decidingMs)}</td>
              <td>{seconds(waitingMs)}</td>
              <td>{seconds(frozenMs)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {culprits.length > 0 && (
        <p class="muted">
          Kept others waiting or listening:{' '}
          {culprits.map(([agent, caused]) => `${agent}\u00a0${seconds(caused * 1000)}`).join(', ')}.
        </p>
      )}
    </section>
  );
}

export function Causes({ overviews }: { overviews: readonly Overview[] }): JSX.Element {
  return (
    <>
      {overviews.map((overview) => {
        const { name } = overview.recording;
        return <CauseTable key={name} overview={overview} title={overviews.length > 1 ? name : 'Why a turn came'} />;
      })}
      <p class="hint">Click a lane to see who caused a wait, or what an agent was shown and answered.</p>
    </>
  );
}
