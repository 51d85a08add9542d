import type { ShapeRole } from '@teamgraph/core';
import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { mistakesIn } from '../../episode/mistakes.ts';
import type { Scene } from '../../episode/scene-history.ts';
import { latestAt } from '../../episode/timed.ts';
import { Tabs, usePalette } from '../../page/shell.tsx';
import { percent } from '../../wording.ts';
import type { Selection } from '../navigation.tsx';
import { Panel } from '../panel.tsx';
import type { Recording } from '../recording.ts';
import type { Layer, ViewState } from '../view-state.ts';
import { robotTypesOf, WorldMap } from './map.tsx';
import { colourOf, MARKERS, STALE_STEPS } from './paint.ts';
import { Roster } from './roster.tsx';

const roleNames: readonly (readonly [ShapeRole, string])[] = [
  ['item', 'item'],
  ['person', 'people'],
  ['goal', 'goal'],
  ['hazard', 'hazard'],
  ['slow', 'slow'],
  ['blocked', 'blocked'],
];

interface LegendProps {
  readonly types: readonly string[];
  readonly scene: Scene;
  readonly showsMistakes: boolean;
  readonly isSplit: boolean;
}

function Legend({ types, scene, showsMistakes, isSplit }: LegendProps): JSX.Element {
  const palette = usePalette();
  const shapes = [...scene.values()];
  const roles = new Set(shapes.map(({ role }) => role));
  return (
    <ul class="legend">
      {types.map((type, index) => {
        const corners = MARKERS[index % MARKERS.length] ?? [];
        return (
          <li key={type} title="A robot has its agent’s number and the colour of its agent’s stage">
            <svg viewBox="-1.4 -1.4 2.8 2.8" aria-hidden="true">
              {corners.length > 0 ? <polygon points={corners.join(' ')} /> : <circle r="1" />}
            </svg>
            {type}
          </li>
        );
      })}
      {roleNames.map(
        ([role, name]) =>
          roles.has(role) && (
            <li key={role}>
              <i class={`swatch role-${role}`} style={{ '--colour': colourOf(role, palette) }} />
              {name}
            </li>
          ),
      )}
      {shapes.some(({ seenStep }) => seenStep !== undefined) && (
        <li>
          <i class="swatch role-stale" /> unseen for 0 to {STALE_STEPS}+ steps
        </li>
      )}
      {showsMistakes && (
        <>
          <li>
            <i class="swatch believed" /> wrongly believed
          </li>
          <li>
            <i class="swatch unknown" /> not known
          </li>
        </>
      )}
      {isSplit && (
        <li>
          <i class="swatch halo" /> one colour: in reach
        </li>
      )}
    </ul>
  );
}

interface WorldPanelProps {
  readonly recordings: readonly Recording[];
  readonly timeMs: number;
  readonly revision: number;
  readonly view: ViewState;
  onChange(change: Partial<ViewState>): void;
}

export function WorldPanel({
  recordings,
  timeMs,
  revision,
  view: { layer, selection },
  onChange,
}: WorldPanelProps): JSX.Element {
  const shared = { selection, onSelect: (chosen: Selection) => onChange({ selection: chosen }) };
  const hasBelief = recordings.some((recording) => recording.hasBelief());
  const [isBeliefLoaded, setBeliefLoaded] = useState(false);
  useEffect(() => {
    if (layer !== 'truth')
      Promise.all(recordings.map(({ loadBelief }) => loadBelief())).then(() => setBeliefLoaded(true));
  }, [layer]);
  const shown = hasBelief && isBeliefLoaded ? layer : 'truth';
  const pictures = useMemo(
    () =>
      recordings.map(({ model: { scenes } }) => {
        const scene = scenes[shown === 'belief' ? 'belief' : 'truth'].at(timeMs);
        return {
          scene,
          mistakes: shown === 'both' && !scenes.belief.isEmpty ? mistakesIn(scene, scenes.belief.at(timeMs)) : [],
        };
      }),
    [timeMs, shown, revision],
  );
  const isSplit = recordings.some(({ model }) => model.network.reach.some(({ groups }) => groups.length > 1));
  const tabs = hasBelief && (
    <Tabs<Layer>
      label="Layer (B)"
      options={[
        ['truth', 'Truth'],
        ['belief', 'Team’s belief'],
        ['both', 'Both'],
      ]}
      value={shown}
      onChange={(chosen) => onChange({ layer: chosen })}
    />
  );
  const [first] = recordings;
  return (
    <Panel name="world" title="World" tools={tabs}>
      <div class="worlds">
        {recordings.map(({ model, name }, episode) => {
          const props = { ...shared, model, episode, timeMs: Math.min(timeMs, model.endMs) };
          const rate = latestAt(model.progress, timeMs)?.completionRate;
          const picture = pictures[episode];
          return (
            <figure key={name}>
              {recordings.length > 1 && (
                <figcaption>
                  <b>{name}</b> {typeof rate === 'number' && <span class="muted">{percent(rate)} done</span>}
                </figcaption>
              )}
              {picture?.scene.size ? <WorldMap {...props} {...picture} layer={shown} /> : <Roster {...props} />}
            </figure>
          );
        })}
      </div>
      {first && pictures[0]?.scene.size ? (
        <Legend
          types={robotTypesOf(first.model)}
          scene={pictures[0].scene}
          showsMistakes={shown === 'both'}
          isSplit={isSplit}
        />
      ) : null}
    </Panel>
  );
}
