import { useEffect, useMemo, useRef, useState } from 'preact/hooks';

/** The part of the episode that the lanes show. */
export interface Range {
  readonly fromMs: number;
  readonly toMs: number;
}

interface State {
  /** `Infinity` stays at the end of a live episode. */
  readonly timeMs: number;
  /** Left out for the whole episode. */
  readonly zoom?: Range;
  /** Where the episode ended when this state was made. */
  readonly endMs: number;
  readonly isPlaying: boolean;
}

export interface Controls {
  /** Goes to a moment and a range as they are given, which a live episode may not have reached yet. */
  open(timeMs: number, zoom?: Range): void;
  /** With a duration, zooms in as far as it takes to see something that short. */
  seek(timeMs: number, durationMs?: number): void;
  /** Above 1 zooms in. `aroundMs` keeps its place, and is the present moment when left out. */
  zoomBy(factor: number, aroundMs?: number): void;
  panBy(ms: number): void;
  togglePlay(): void;
}

export interface Playback {
  readonly timeMs: number;
  readonly endMs: number;
  readonly range: Range;
  readonly isPlaying: boolean;
  readonly controls: Controls;
}

const MIN_RANGE_MS = 200;
/** Playing crosses the range in view in this time, so that zooming in slows it down. */
const CROSSING_MS = 30_000;
const THINNEST_SHARE = 1 / 100;
const REVEALED_SHARE = 1 / 12;

export const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));
export const lengthOf = ({ fromMs, toMs }: Range): number => toMs - fromMs;

const rangeOf = ({ zoom, endMs }: State): Range => zoom ?? { fromMs: 0, toMs: Math.max(MIN_RANGE_MS, endMs) };

/** At the end of a live episode, the range in view moves on as the episode grows. */
function grown(state: State, endMs: number): State {
  const { zoom, timeMs } = state;
  const byMs = timeMs === Infinity ? endMs - state.endMs : 0;
  return { ...state, endMs, zoom: zoom && byMs > 0 ? { fromMs: zoom.fromMs + byMs, toMs: zoom.toMs + byMs } : zoom };
}

function fitted(fromMs: number, lengthMs: number, endMs: number): Range | undefined {
  const length = Math.max(MIN_RANGE_MS, lengthMs);
  const from = clamp(fromMs, 0, endMs - length);
  return length >= endMs ? undefined : { fromMs: from, toMs: from + length };
}

function sought(state: State, wantedMs: number, durationMs = Infinity): State {
  const { endMs } = state;
  const timeMs = clamp(Math.round(wantedMs), 0, endMs);
  const range = rangeOf(state);
  const isTooThin = durationMs > 0 && durationMs < lengthOf(range) * THINNEST_SHARE;
  const lengthMs = isTooThin ? durationMs / REVEALED_SHARE : lengthOf(range);
  const isInView = !isTooThin && timeMs >= range.fromMs && timeMs <= range.toMs;
  const zoom = isInView ? state.zoom : fitted(timeMs - lengthMs / 3, lengthMs, endMs);
  return { ...state, timeMs: wantedMs >= endMs ? Infinity : timeMs, zoom };
}

function zoomed(state: State, factor: number, aroundMs = Math.min(state.timeMs, state.endMs)): State {
  const range = rangeOf(state);
  const lengthMs = Math.max(MIN_RANGE_MS, lengthOf(range) / factor);
  const share = clamp((aroundMs - range.fromMs) / lengthOf(range), 0, 1);
  return { ...state, zoom: fitted(aroundMs - share * lengthMs, lengthMs, state.endMs) };
}

function played(state: State, elapsedMs: number): State {
  const aheadMs = Math.max(1, (lengthOf(rangeOf(state)) * elapsedMs) / CROSSING_MS);
  const next = sought(state, state.timeMs + aheadMs);
  return { ...next, isPlaying: next.timeMs < state.endMs };
}

export function usePlayback(endMs: number, startsAtEnd: boolean): Playback {
  const [state, setState] = useState<State>({ timeMs: startsAtEnd ? Infinity : 0, endMs, isPlaying: false });
  const end = useRef(endMs);
  end.current = endMs;
  const update = (change: (now: State) => State): void => setState((now) => change(grown(now, end.current)));

  const controls = useMemo(
    (): Controls => ({
      open: (timeMs, zoom) => update((now) => ({ ...now, timeMs, zoom })),
      seek: (timeMs, durationMs) => update((now) => sought(now, timeMs, durationMs)),
      zoomBy: (factor, aroundMs) => update((now) => zoomed(now, factor, aroundMs)),
      panBy: (ms) =>
        update((now) => ({ ...now, zoom: now.zoom && fitted(now.zoom.fromMs + ms, lengthOf(now.zoom), now.endMs) })),
      togglePlay: () =>
        update((now) => ({ ...now, isPlaying: !now.isPlaying, timeMs: now.timeMs >= now.endMs ? 0 : now.timeMs })),
    }),
    [],
  );

  useEffect(() => {
    if (!state.isPlaying) return;
    let lastMs = performance.now();
    let frame = requestAnimationFrame(function advance(nowMs) {
      const elapsedMs = nowMs - lastMs;
      lastMs = nowMs;
      update((now) => (now.isPlaying ? played(now, elapsedMs) : now));
      frame = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(frame);
  }, [state.isPlaying]);

  const range = useMemo(() => rangeOf(grown(state, endMs)), [state.zoom, endMs]);
  return { timeMs: Math.min(state.timeMs, endMs), endMs, range, isPlaying: state.isPlaying, controls };
}
