import type { SceneLayer } from '@teamgraph/core';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { fieldsOf, hashOf } from '../page/address.ts';
import type { Selection } from './navigation.tsx';
import { lengthOf, type Playback } from './playback.ts';

export const LAYERS = ['truth', 'belief', 'both'] as const satisfies readonly (SceneLayer | 'both')[];
export type Layer = (typeof LAYERS)[number];

/** What the reader is looking at, apart from the moment. */
export interface ViewState {
  readonly selection?: Selection;
  readonly layer: Layer;
  /** Of the panel with the graphs, boards and logs. */
  readonly tab?: string;
  /** The agent whose replica of a graph or board is shown. */
  readonly replica?: string;
}

/** Browsers refuse a page that changes its address much more often. */
const WRITE_EVERY_MS = 350;

function viewIn({ kind: named, episode, id = '', graph, layer, tab, replica }: Record<string, string>): ViewState {
  const kind = (['agent', 'robot', 'task'] as const).find((one) => one === named);
  const selection = kind && { episode: Number(episode ?? 0), kind, id, graph };
  return { selection, layer: LAYERS.find((one) => one === layer) ?? 'truth', tab, replica };
}

function hashFor({ selection, layer, tab, replica }: ViewState, { timeMs, range, endMs }: Playback): string {
  const zoom = lengthOf(range) < endMs && { from: Math.round(range.fromMs), to: Math.round(range.toMs) };
  return hashOf({ ms: timeMs, ...zoom, ...selection, layer, tab, replica });
}

/** Keeps the view and the moment in the page's address, and takes them from it. The last item gives the address. */
export function useViewState(playback: Playback): [ViewState, (change: Partial<ViewState>) => void, () => string] {
  const [view, setView] = useState(() => viewIn(fieldsOf(location.hash)));
  const hash = useRef('');
  const pending = useRef<ReturnType<typeof setTimeout>>(undefined);
  hash.current = hashFor(view, playback);
  const write = (): void => {
    clearTimeout(pending.current);
    pending.current = undefined;
    history.replaceState(null, '', hash.current);
  };
  useLayoutEffect(() => {
    const open = (): void => {
      const fields = fieldsOf(location.hash);
      const [timeMs, durationMs, fromMs, toMs] = [fields.ms, fields.for, fields.from, fields.to].map(Number) as [
        number,
        number,
        number,
        number,
      ];
      clearTimeout(pending.current);
      pending.current = undefined;
      setView(viewIn(fields));
      if (timeMs >= 0)
        playback.controls.open(timeMs, fromMs >= 0 && fromMs < toMs && toMs < Infinity ? { fromMs, toMs } : undefined);
      if (timeMs >= 0 && durationMs > 0) playback.controls.seek(timeMs, durationMs);
    };
    open();
    addEventListener('hashchange', open);
  }, []);
  useLayoutEffect(() => {
    pending.current ??= setTimeout(write, WRITE_EVERY_MS);
  }, [hash.current]);
  // A choice is written at once. Only the moment can change at every frame.
  useEffect(write, [view]);
  return [view, (change) => setView((now) => ({ ...now, ...change })), () => new URL(hash.current, location.href).href];
}
