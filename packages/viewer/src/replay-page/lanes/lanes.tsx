import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { latestBegun, type Stretch, stretchAt } from '../../episode/timed.ts';
import { blameFor } from '../../episode/waits.ts';
import { usePalette } from '../../page/shell.tsx';
import { Canvas, useSize } from '../canvas.tsx';
import type { Selection } from '../navigation.tsx';
import { clamp, lengthOf, type Playback } from '../playback.ts';
import { Axis } from './axis.tsx';
import { Footer } from './footer.tsx';
import { LanePainter } from './paint.ts';
import { isSelected, type Layout, type Row, selectionOf } from './rows.ts';

/** The same as the track's right margin in the style sheet. */
const MARGIN = 18;

interface LanesProps {
  readonly layout: Layout;
  readonly playback: Playback;
  readonly selection: Selection | undefined;
  /** Changes when a live episode has grown. */
  readonly revision: number;
  onSelect(selection: Selection | undefined): void;
  onShowRobots(showsRobots: boolean): void;
}

interface Mark {
  readonly row: Row;
  readonly stretch: Stretch;
  readonly role: 'chosen' | 'culprit';
}

/** The selected stay or action and, for a wait, the turns that caused it. */
function marksOf({ agentRows }: Layout, row: Row | undefined, timeMs: number): Mark[] {
  if (!row || row.kind === 'progress') return [];
  if (row.kind === 'robot') {
    const act = stretchAt(row.lane.acts, timeMs);
    return act ? [{ row, stretch: act, role: 'chosen' }] : [];
  }
  const span = latestBegun(row.lane.spans, timeMs);
  if (!span) return [];
  const culprits = (span.stage === 'W' ? blameFor(row.recording.model, span) : []).flatMap(({ turn }): Mark[] => {
    const theirs = agentRows[row.episode]?.get(turn.agent);
    return theirs ? [{ row: theirs, stretch: turn, role: 'culprit' }] : [];
  });
  return [{ row, stretch: span, role: 'chosen' }, ...culprits];
}

function RowLabel({
  row,
  isChosen,
  onSelect,
}: { row: Row; isChosen: boolean } & Pick<LanesProps, 'onSelect'>): JSX.Element {
  const text = row.kind === 'progress' ? row.recording.name : row.lane.id;
  return (
    <button
      type="button"
      class={`row-label ${row.kind}`}
      title={row.kind === 'robot' ? `${text} (${row.lane.type})` : text}
      aria-pressed={isChosen}
      style={{ top: `${row.top}px`, lineHeight: `${row.height}px` }}
      onClick={() => onSelect(selectionOf(row))}
    >
      {text}
    </button>
  );
}

export function Lanes({ layout, playback, selection, revision, onSelect, onShowRobots }: LanesProps): JSX.Element {
  const { range, timeMs, controls } = playback;
  const palette = usePalette();
  const [scroller, size] = useSize();
  const [scrollTop, setScrollTop] = useState(0);
  const width = Math.max(1, size.width - layout.gutter - MARGIN);
  const xOf = (ms: number): number => ((ms - range.fromMs) / lengthOf(range)) * width;
  const rows = layout.rows.filter(({ top, height }) => top + height >= scrollTop && top <= scrollTop + size.height);
  const models = layout.rows.flatMap((row) => (row.kind === 'progress' ? [row.recording.model] : []));
  const chosenRow = layout.rows.find((row) => isSelected(row, selection));

  useEffect(() => {
    if (!chosenRow || !scroller.current) return;
    const { top, height } = chosenRow;
    scroller.current.scrollTop = clamp(scroller.current.scrollTop, top + height + 8 - size.height, top - 8);
  }, [chosenRow?.top]);

  const paint = (context: CanvasRenderingContext2D): void => {
    context.translate(0, -scrollTop);
    const painter = new LanePainter(context, palette, range, width);
    for (const row of rows) painter.row(row);
    for (const [episode, model] of models.entries()) painter.arrows(model, layout.agentRows[episode] ?? new Map());
  };
  const pointAt = ({ clientX, clientY, currentTarget }: MouseEvent): { atMs: number; y: number } => {
    const { left, top } = (currentTarget as HTMLElement).getBoundingClientRect();
    return { atMs: range.fromMs + clamp((clientX - left) / width, 0, 1) * lengthOf(range), y: clientY - top };
  };
  const onPointerDown = (event: PointerEvent): void => {
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    const { atMs, y } = pointAt(event);
    controls.seek(atMs);
    onSelect(selectionOf(rows.find(({ top, height }) => y <= top + height + 2)));
  };
  const onWheel = (event: WheelEvent): void => {
    const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
    if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY))
      controls.panBy((sideways / width) * lengthOf(range));
    else if (event.ctrlKey || event.metaKey || layout.height <= size.height) {
      controls.zoomBy(Math.exp(-clamp(event.deltaY, -40, 40) / 120), pointAt(event).atMs);
    } else return;
    event.preventDefault();
  };

  return (
    <>
      <Axis models={models} playback={playback} width={width} />
      <div class="lanes" ref={scroller} onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}>
        <div class="gutter" style={{ height: `${layout.height}px` }}>
          {rows.map((row) => (
            <RowLabel key={row.top} row={row} isChosen={row === chosenRow} onSelect={onSelect} />
          ))}
        </div>
        <div
          class="track"
          style={{ width: `${width}px`, height: `${layout.height}px` }}
          onPointerDown={onPointerDown}
          onPointerMove={(event) => event.buttons === 1 && controls.seek(pointAt(event).atMs)}
          onWheel={onWheel}
        >
          <Canvas
            width={width}
            height={Math.min(size.height, layout.height)}
            label="Each agent’s stages over time, with messages as arrows and its robots’ actions beneath"
            paint={paint}
            inputs={[layout, range, scrollTop, palette, revision]}
          />
          {marksOf(layout, chosenRow, timeMs).map(({ row, stretch, role }) => {
            const [left, right] = [stretch.startMs, row.recording.model.endOf(stretch)].map((ms) =>
              clamp(xOf(ms), -4, width + 4),
            ) as [number, number];
            const style = {
              left: `${left}px`,
              width: `${right - left}px`,
              top: `${row.top}px`,
              height: `${row.height}px`,
            };
            return <i key={`${row.top} ${stretch.startMs}`} class={`mark ${role}`} style={style} />;
          })}
          <i
            class="playhead"
            style={{ transform: `translateX(${Math.min(xOf(timeMs), timeMs > range.toMs ? width + 4 : width - 1)}px)` }}
          />
        </div>
      </div>
      <Footer
        models={models}
        playback={playback}
        width={width}
        showsRobots={layout.showsRobots}
        onShowRobots={onShowRobots}
      />
    </>
  );
}
