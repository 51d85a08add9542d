import type { JSX } from 'preact';
import { doingAt } from '../../episode/lanes.ts';
import { countUntil, latestAt } from '../../episode/timed.ts';
import { percent } from '../../wording.ts';
import { toneAt, tones } from '../terms.ts';
import type { WorldProps } from './map.tsx';

const MAX_ROBOTS = 60;

/** The world of an episode with no scenes: progress, and what each robot is doing and has done. */
export function Roster({ model, episode, timeMs, onSelect }: WorldProps): JSX.Element {
  const agents = [...model.agents.keys()];
  const rate = latestAt(model.progress, timeMs)?.completionRate ?? 0;
  return (
    <div class="roster">
      <p class="meter">
        <b>{percent(rate)} done</b>
        <span class="bar">
          <i class="tone-X" style={{ width: percent(rate) }} />
        </span>
      </p>
      <table>
        <thead>
          <tr>
            <th>Robot</th>
            <th>Doing</th>
            <th>Jobs done</th>
          </tr>
        </thead>
        <tbody>
          {[...model.robots.values()].slice(0, MAX_ROBOTS).map((robot) => {
            const { id, team, jobsDone } = robot;
            const doing = doingAt(robot, timeMs);
            const tone = toneAt(model, agents[team] ?? '', timeMs);
            return (
              <tr key={id}>
                <td>
                  <button type="button" onClick={() => onSelect({ episode, kind: 'robot', id })}>
                    <i class={`swatch tone-${tone}`} title={tones[tone].name} /> {id}
                  </button>
                </td>
                <td class={doing ? '' : 'muted'}>{doing ?? 'idle'}</td>
                <td title={latestAt(jobsDone, timeMs)?.job}>{countUntil(jobsDone, timeMs)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {model.robots.size > MAX_ROBOTS && (
        <p class="muted">The lanes show the other {model.robots.size - MAX_ROBOTS}.</p>
      )}
    </div>
  );
}
