import { plannerLabel } from '@teamgraph/statistics';
import type { JSX } from 'preact';
import { useCallback, useEffect, useMemo, useState } from 'preact/hooks';
import { CopyButton, Guarded, TopBar } from '../page/shell.tsx';
import { amount } from '../wording.ts';
import { Inspector } from './inspector/inspector.tsx';
import { useKeys } from './keys.ts';
import { Lanes } from './lanes/lanes.tsx';
import { isSelected, layOut, selectionOf } from './lanes/rows.ts';
import { follow } from './live.ts';
import { type Destination, Navigate, type Selection } from './navigation.tsx';
import { overviewOf } from './overview.ts';
import { Enlarged } from './panel.tsx';
import { lengthOf, usePlayback } from './playback.ts';
import { RecordPanel } from './record/record.tsx';
import { type Recording, warmUp } from './recording.ts';
import { Summary } from './summary.tsx';
import { Transport } from './transport.tsx';
import { LAYERS, useViewState } from './view-state.ts';
import { WorldPanel } from './world/world.tsx';

/** With more robots than this, their rows start folded away, so that more of the agents are in view. */
const MAX_ROBOTS = { alone: 30, beside: 4 };
/** In characters. Longer conditions need the top bar to themselves. */
const MAX_CONDITIONS_BESIDE_KEYS = 85;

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

export function App({
  recordings,
  notices,
}: {
  recordings: readonly Recording[];
  notices: readonly string[];
}): JSX.Element {
  const models = recordings.map(({ model }) => model);
  const [revision, setRevision] = useState(0);
  const [enlarged, setEnlarged] = useState<string>();
  const [showsRobots, setShowsRobots] = useState(
    models.every(({ header }) => header.robots <= MAX_ROBOTS[models.length > 1 ? 'beside' : 'alone']),
  );
  const playback = usePlayback(
    Math.max(...models.map(({ endMs }) => endMs)),
    recordings.some(({ isLive }) => isLive),
  );
  const { timeMs, controls } = playback;
  const [view, changeView, addressOf] = useViewState(playback);
  const { selection, layer } = view;
  const setSelection = (chosen: Selection | undefined): void => changeView({ selection: chosen });
  const overviews = useMemo(() => recordings.map(overviewOf), [revision]);
  const summary = useMemo(() => <Summary overviews={overviews} notices={notices} />, [overviews]);
  const layout = useMemo(() => layOut(recordings, showsRobots), [revision, showsRobots]);

  const navigate = useCallback((to: Destination): void => {
    controls.seek(to.timeMs, to.durationMs);
    if (to.selection) setSelection(to.selection);
  }, []);
  useEffect(() => {
    for (const recording of recordings) warmUp(recording);
    for (const recording of recordings)
      if (recording.isLive) follow(recording, () => setRevision((count) => count + 1));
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
    b: () => changeView({ layer: LAYERS[(LAYERS.indexOf(layer) + 1) % LAYERS.length] }),
    Escape: () => (enlarged ? setEnlarged(undefined) : setSelection(undefined)),
  });

  const enlargement = useMemo(() => [enlarged, setEnlarged] as const, [enlarged]);
  const conditions = conditionsOf(recordings);
  const shared = { recordings, timeMs, view, onChange: changeView };
  return (
    <Navigate.Provider value={navigate}>
      <Enlarged.Provider value={enlargement}>
        <div class={`replay ${recordings.length > 1 ? 'pair' : ''}`}>
          <TopBar>
            {conditions.map((fact) => (
              <span key={fact} class="pill">
                {fact}
              </span>
            ))}
            {recordings[0]?.isLive && <span class="pill live">● Live</span>}
            <span class="spacer" />
            <span class="keys muted" hidden={conditions.join().length > MAX_CONDITIONS_BESIDE_KEYS}>
              <kbd>space</kbd> play <kbd>←</kbd>
              <kbd>→</kbd> step <kbd>↑</kbd>
              <kbd>↓</kbd> lane <kbd>+</kbd>
              <kbd>−</kbd> zoom
            </span>
            <CopyButton icon="link" label="Copy the address of this moment" text={addressOf} />
          </TopBar>
          <Guarded>{summary}</Guarded>
          <main>
            <section class="panel timeline" aria-label="Timeline" style={{ '--gutter': `${layout.gutter}px` }}>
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
            <WorldPanel {...shared} revision={revision} />
            <Inspector overviews={overviews} view={view} timeMs={timeMs} onClose={() => setSelection(undefined)} />
          </aside>
        </div>
      </Enlarged.Provider>
    </Navigate.Provider>
  );
}
