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
  readonly isPlaying: boolean;
}

export interface Controls {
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

const rangeOf = ({ zoom }: State, endMs: number): Range => zoom ?? { fromMs: 0, toMs: Math.max(MIN_RANGE_MS, endMs) };

function fitted(fromMs: number, lengthMs: number, endMs: number): Range | undefined {
  const length = Math.max(MIN_RANGE_MS, lengthMs);
  const from = clamp(fromMs, 0, endMs - length);
  return length >= endMs ? undefined : { fromMs: from, toMs: from + length };
}

function sought(state: State, endMs: number, wantedMs: number, durationMs = Infinity): State {
  const timeMs = clamp(Math.round(wantedMs), 0, endMs);
  const range = rangeOf(state, endMs);
  const isTooThin = durationMs > 0 && durationMs < lengthOf(range) * THINNEST_SHARE;
  const lengthMs = isTooThin ? durationMs / REVEALED_SHARE : lengthOf(range);
  const isInView = !isTooThin && timeMs >= range.fromMs && timeMs <= range.toMs;
  const zoom = isInView ? state.zoom : fitted(timeMs - lengthMs / 3, lengthMs, endMs);
  return { ...state, timeMs: wantedMs >= endMs ? Infinity : timeMs, zoom };
}

function zoomed(state: State, endMs: number, factor: number, aroundMs = Math.min(state.timeMs, endMs)): State {
  const range = rangeOf(state, endMs);
  const lengthMs = Math.max(MIN_RANGE_MS, lengthOf(range) / factor);
  const share = clamp((aroundMs - range.fromMs) / lengthOf(range), 0, 1);
  return { ...state, zoom: fitted(aroundMs - share * lengthMs, lengthMs, endMs) };
}

function played(state: State, endMs: number, elapsedMs: number): State {
  const aheadMs = Math.max(1, (lengthOf(rangeOf(state, endMs)) * elapsedMs) / CROSSING_MS);
  const next = sought(state, endMs, state.timeMs + aheadMs);
  return { ...next, isPlaying: next.timeMs < endMs };
}

export function usePlayback(endMs: number, startsAtEnd: boolean): Playback {
  const [state, setState] = useState<State>({ timeMs: startsAtEnd ? Infinity : 0, isPlaying: false });
  const end = useRef(endMs);
  end.current = endMs;

  const controls = useMemo(
    (): Controls => ({
      seek: (timeMs, durationMs) => setState((now) => sought(now, end.current, timeMs, durationMs)),
      zoomBy: (factor, aroundMs) => setState((now) => zoomed(now, end.current, factor, aroundMs)),
      panBy: (ms) =>
        setState((now) => ({
          ...now,
          zoom: now.zoom && fitted(now.zoom.fromMs + ms, lengthOf(now.zoom), end.current),
        })),
      togglePlay: () =>
        setState((now) => ({ ...now, isPlaying: !now.isPlaying, timeMs: now.timeMs >= end.current ? 0 : now.timeMs })),
    }),
    [],
  );

  useEffect(() => {
    if (!state.isPlaying) return;
    let lastMs = performance.now();
    let frame = requestAnimationFrame(function advance(nowMs) {
      const elapsedMs = nowMs - lastMs;
      lastMs = nowMs;
      setState((now) => (now.isPlaying ? played(now, end.current, elapsedMs) : now));
      frame = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(frame);
  }, [state.isPlaying]);

  const range = useMemo(() => rangeOf(state, endMs), [state.zoom, endMs]);
  return { timeMs: Math.min(state.timeMs, endMs), endMs, range, isPlaying: state.isPlaying, controls };
}
