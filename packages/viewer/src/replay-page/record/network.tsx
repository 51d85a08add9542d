import type { TransmissionKind } from '@teamgraph/core';
import { sum } from 'd3-array';
import type { JSX } from 'preact';
import type { EpisodeModel } from '../../episode/model.ts';
import { usePalette } from '../../page/shell.tsx';
import { figure } from '../../wording.ts';
import { groupColour } from '../terms.ts';

const kindNames: Readonly<Record<TransmissionKind, string>> = {
  message: 'Messages',
  notification: 'Notifications',
  progress: 'Ends of waits',
  graph: 'Graph writes',
  post: 'Posts',
  update: 'World updates',
  repair: 'Repairs',
  plan: 'Plans to robots',
  report: 'Robots’ reports',
};
const COLUMNS = { transmissions: 'Transmissions', bytes: 'Bytes', lost: 'Lost', unreachable: 'Out of reach' } as const;

interface NetworkProps {
  readonly model: EpisodeModel;
  readonly timeMs: number;
}

function Reach({ model, timeMs }: NetworkProps): JSX.Element {
  const palette = usePalette();
  const groups = model.network.groupsAt(timeMs);
  return (
    <section aria-label="Who can reach whom">
      <h3>
        {groups.length > 1 ? `${groups.length} groups that cannot reach each other` : 'Everybody can reach everybody'}
      </h3>
      <ul>
        {groups.length > 1 &&
          groups.map((members, index) => (
            <li>
              <i class="swatch" style={{ background: groupColour(index, palette) }} />{' '}
              <b>{members.filter((id) => model.agents.has(id)).join(', ')}</b>{' '}
              <span class="muted">{members.filter((id) => !model.agents.has(id)).join(', ')}</span>
            </li>
          ))}
      </ul>
    </section>
  );
}

/** Who can reach whom now, and the traffic so far. */
export function Network({ model, timeMs }: NetworkProps): JSX.Element {
  const traffic = model.network.trafficAt(timeMs);
  const columns = (Object.keys(COLUMNS) as (keyof typeof COLUMNS)[]).slice(0, model.isReplicated ? undefined : 2);
  return (
    <div class="network scrolls" tabIndex={-1}>
      <table aria-label="Traffic so far">
        <thead>
          <tr>
            <th>So far</th>
            {columns.map((column) => (
              <th>{COLUMNS[column]}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {traffic.map(([kind, counts]) => (
            <tr>
              <th>{kindNames[kind] ?? kind}</th>
              {columns.map((column) => (
                <td>{figure(counts[column])}</td>
              ))}
            </tr>
          ))}
          <tr class="total">
            <th>All traffic</th>
            {columns.map((column) => (
              <td>{figure(sum(traffic, ([, counts]) => counts[column]))}</td>
            ))}
          </tr>
        </tbody>
      </table>
      <Reach model={model} timeMs={timeMs} />
    </div>
  );
}
