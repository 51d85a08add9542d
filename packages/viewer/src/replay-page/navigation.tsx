import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext } from 'preact/hooks';
import type { Span } from '../episode/lanes.ts';
import { hashOf } from '../page/address.ts';

/** What the inspector follows as time moves. */
export interface Selection {
  /** 0 or 1. */
  readonly episode: number;
  readonly kind: 'agent' | 'robot' | 'task';
  readonly id: string;
  /** For a task. */
  readonly graph?: string;
}

export interface Destination {
  readonly timeMs: number;
  readonly selection?: Selection;
  /** How long the thing to be seen lasts. The lanes zoom in if it would be too thin. */
  readonly durationMs?: number;
}

export const Navigate = createContext((_: Destination): void => {});

export function toSpan(episode: number, { agent, startMs, endMs }: Span): Destination {
  const durationMs = endMs === Infinity ? undefined : endMs - startMs;
  return { timeMs: startMs, durationMs, selection: { episode, kind: 'agent', id: agent } };
}

/** A link to a moment. Its address opens the page there. */
export function MomentLink({ to, children }: { to: Destination; children: ComponentChildren }): JSX.Element {
  const navigate = useContext(Navigate);
  const onClick = (event: MouseEvent): void => {
    event.preventDefault();
    navigate(to);
  };
  return (
    <a class="moment" href={hashOf({ ms: to.timeMs, for: to.durationMs, ...to.selection })} onClick={onClick}>
      {children}
    </a>
  );
}
