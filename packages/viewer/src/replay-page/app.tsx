import type { SceneLayer } from '@teamgraph/core';
import { plannerLabel } from '@teamgraph/statistics';
import type { JSX } from 'preact';
import { useCallback, useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { Guarded, TopBar } from '../page/shell.tsx';
import { amount } from '../wording.ts';
import { Inspector } from './inspector/inspector.tsx';
import { Lanes } from './lanes/lanes.tsx';
import { isSelected, layOut, selectionOf } from './lanes/rows.ts';
import { type Destination, destinationOf, Navigate, type Selection } from './navigation.tsx';
import { overviewOf } from './overview.ts';
import { lengthOf, usePlayback } from './playback.ts';
import { RecordPanel } from './record/record.tsx';
import { follow, type Recording, warmUp } from './recording.ts';
import { Summary } from './summary.tsx';
import { Transport } from './transport.tsx';
import { WorldPanel } from './world/world.tsx';

/** With more robots than this, their rows start folded away, so that more of the agents are in view. */
const MAX_ROBOTS = { alone: 30, beside: 4 };

function conditionsOf(recordings: readonly Recording[]): string[] {
  const facts = recordings.map(({ model: { header, agents } }) => [
    header.task,
    amount(header.robots, 'robot'),
    amount(agents.size, 'agent'),
    `seed ${header.seed}`,
    plannerLabel(header).replace('rule-based', 'rule-based planner'),
  ]);
  return (facts[0] ?? []).map((_, index) => [...new Set(facts.map((own) => own[index]))].join(' / '));
}

function useKeys(actions: Readonly<Record<string, (event: KeyboardEvent) => void>>): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const action = actions[event.key];
      const isControlsOwn =
        event.key === ' ' && (event.target as Element).matches('summary, [type="checkbox"], button:focus-visible');
      if (!action || isControlsOwn || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action(event);
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  });
}

export function App({ recordings }: { recordings: readonly Recording[] }): JSX.Element {
  const models = recordings.map(({ model }) => model);
  const [revision, setRevision] = useState(0);
  const [selection, setSelection] = useState<Selection>();
  const [layer, setLayer] = useState<SceneLayer>('truth');
  const [showsRobots, setShowsRobots] = useState(
    models.every(({ robots }) => robots.size <= MAX_ROBOTS[models.length > 1 ? 'beside' : 'alone']),
  );
  const playback = usePlayback(
    Math.max(...models.map(({ endMs }) => endMs)),
    recordings.some(({ isLive }) => isLive),
  );
  const { timeMs, controls } = playback;
  const overviews = useMemo(() => recordings.map(overviewOf), [revision]);
  const summary = useMemo(() => <Summary overviews={overviews} />, [overviews]);
  const layout = useMemo(() => layOut(recordings, showsRobots), [revision, showsRobots]);

  const navigate = useCallback((to: Destination): void => {
    controls.seek(to.timeMs, to.durationMs);
    if (to.selection) setSelection(to.selection);
  }, []);
  useEffect(() => {
    for (const recording of recordings) warmUp(recording);
    for (const recording of recordings) follow(recording, () => setRevision((count) => count + 1));
    const openAddress = (): void => {
      const destination = destinationOf(location.hash);
      if (destination) navigate(destination);
    };
    openAddress();
    addEventListener('hashchange', openAddress);
  }, []);

  const step = (direction: 1 | -1, isLeap = false): void => {
    const times = models.flatMap(({ clock }) => clock.neighbour(timeMs, direction) ?? []);
    if (isLeap) controls.seek(timeMs + (direction * lengthOf(playback.range)) / 20);
    else if (times.length > 0) controls.seek(direction > 0 ? Math.min(...times) : Math.max(...times));
  };
  const moveSelection = (direction: 1 | -1): void => {
    const rows = layout.rows.filter(({ kind }) => kind !== 'progress');
    setSelection(selectionOf(rows[rows.findIndex((row) => isSelected(row, selection)) + direction]) ?? selection);
  };
  useKeys({
    ' ': controls.togglePlay,
    ArrowLeft: ({ shiftKey }) => step(-1, shiftKey),
    ArrowRight: ({ shiftKey }) => step(1, shiftKey),
    ArrowUp: () => moveSelection(-1),
    ArrowDown: () => moveSelection(1),
    Home: () => controls.seek(0),
    End: () => controls.seek(Infinity),
    '+': () => controls.zoomBy(2),
    '=': () => controls.zoomBy(2),
    '-': () => controls.zoomBy(1 / 2),
    '0': () => controls.zoomBy(0),
    b: () => setLayer(layer === 'truth' ? 'belief' : 'truth'),
    Escape: () => setSelection(undefined),
  });

  const shared = { recordings, timeMs, selection, onSelect: setSelection };
  return (
    <Navigate.Provider value={navigate}>
      <div class={`replay ${recordings.length > 1 ? 'pair' : ''}`}>
        <TopBar>
          {conditionsOf(recordings).map((fact) => (
            <span key={fact} class="pill">
              {fact}
            </span>
          ))}
          {recordings[0]?.isLive && <span class="pill live">● Live</span>}
          <span class="spacer" />
          <span class="keys muted">
            <kbd>space</kbd> play <kbd>←</kbd>
            <kbd>→</kbd> step <kbd>↑</kbd>
            <kbd>↓</kbd> lane <kbd>+</kbd>
            <kbd>−</kbd> zoom
          </span>
        </TopBar>
        <Guarded>{summary}</Guarded>
        <main>
          <section class="panel timeline" aria-label="Timeline">
            <Transport playback={playback} onStep={step} />
            <Guarded>
              <Lanes
                layout={layout}
                playback={playback}
                revision={revision}
                selection={selection}
                onSelect={setSelection}
                onShowRobots={setShowsRobots}
              />
            </Guarded>
          </section>
          <RecordPanel {...shared} />
        </main>
        <aside>
          <WorldPanel {...shared} revision={revision} layer={layer} onLayer={setLayer} />
          <Inspector
            overviews={overviews}
            selection={selection}
            timeMs={timeMs}
            onClose={() => setSelection(undefined)}
          />
        </aside>
      </div>
    </Navigate.Provider>
  );
}
