import type { SceneLayer, ShapeRole } from '@teamgraph/core';
import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Scene } from '../../episode/scene-history.ts';
import { latestAt } from '../../episode/timed.ts';
import { Tabs, usePalette } from '../../page/shell.tsx';
import { percent } from '../../wording.ts';
import { Panel } from '../panel.tsx';
import type { Recording } from '../recording.ts';
import { robotTypesOf, WorldMap, type WorldProps } from './map.tsx';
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

function Legend({ types, scene }: { types: readonly string[]; scene: Scene }): JSX.Element {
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
    </ul>
  );
}

interface WorldPanelProps extends Pick<WorldProps, 'timeMs' | 'selection' | 'onSelect'> {
  readonly recordings: readonly Recording[];
  readonly revision: number;
  readonly layer: SceneLayer;
  onLayer(layer: SceneLayer): void;
}

export function WorldPanel({ recordings, timeMs, revision, layer, onLayer, ...shared }: WorldPanelProps): JSX.Element {
  const hasBelief = recordings.some((recording) => recording.hasBelief());
  const [isBeliefLoaded, setBeliefLoaded] = useState(false);
  useEffect(() => {
    if (layer === 'belief')
      Promise.all(recordings.map(({ loadBelief }) => loadBelief())).then(() => setBeliefLoaded(true));
  }, [layer]);
  const shown = hasBelief && isBeliefLoaded ? layer : 'truth';
  const scenes = useMemo(
    () => recordings.map(({ model }) => model.scenes[shown].at(timeMs)),
    [timeMs, shown, revision],
  );
  const tabs = hasBelief && (
    <Tabs
      label="Layer (B)"
      options={[
        ['truth', 'Truth'],
        ['belief', 'Team’s belief'],
      ]}
      value={shown}
      onChange={onLayer}
    />
  );
  const [first] = recordings;
  return (
    <Panel name="world" title="World" tools={tabs}>
      <div class="worlds">
        {recordings.map(({ model, name }, episode) => {
          const props = { ...shared, model, episode, timeMs: Math.min(timeMs, model.endMs) };
          const rate = latestAt(model.progress, timeMs)?.completionRate;
          const scene = scenes[episode];
          return (
            <figure key={name}>
              {recordings.length > 1 && (
                <figcaption>
                  <b>{name}</b> {typeof rate === 'number' && <span class="muted">{percent(rate)} done</span>}
                </figcaption>
              )}
              {scene?.size ? <WorldMap {...props} layer={shown} scene={scene} /> : <Roster {...props} />}
            </figure>
          );
        })}
      </div>
      {first && scenes[0]?.size ? <Legend types={robotTypesOf(first.model)} scene={scenes[0]} /> : null}
    </Panel>
  );
}
