import type { EventOf, Shape } from '@teamgraph/core';
import { countUntil, latestAt } from './timed.ts';

export type Scene = ReadonlyMap<string, Shape>;

interface Checkpoint {
  readonly timeMs: number;
  /** How many deltas it includes. */
  readonly deltas: number;
  readonly scene: Scene;
}

export interface Bounds {
  left: number;
  right: number;
  bottom: number;
  top: number;
}

const MIN_CHANGES_PER_CHECKPOINT = 500;

function applyDelta(scene: Map<string, Shape>, { set, remove }: EventOf<'scene'>): void {
  for (const id of remove) scene.delete(id);
  for (const shape of set) scene.set(shape.id, shape);
}

function widen(bounds: Bounds, x: number, y: number, halfWidth = 0, halfHeight = halfWidth): void {
  bounds.left = Math.min(bounds.left, x - halfWidth);
  bounds.right = Math.max(bounds.right, x + halfWidth);
  bounds.bottom = Math.min(bounds.bottom, y - halfHeight);
  bounds.top = Math.max(bounds.top, y + halfHeight);
}

/** One layer's scenes. Any moment costs time in proportion to the scene's size, however long the episode is. */
export class SceneHistory {
  /** Of everything that was ever drawn, in metres, so that the picture holds still. */
  readonly bounds: Bounds = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
  readonly #deltas: EventOf<'scene'>[] = [];
  readonly #checkpoints: Checkpoint[] = [];
  readonly #latest = new Map<string, Shape>();
  #changes = 0;

  get isEmpty(): boolean {
    return this.#deltas.length === 0;
  }

  add(delta: EventOf<'scene'>): void {
    const { bounds } = this;
    for (const shape of delta.set) {
      if (shape.kind === 'rect') widen(bounds, shape.x, shape.y, shape.width / 2, shape.height / 2);
      else if (shape.kind === 'circle') widen(bounds, shape.x, shape.y, shape.radius);
      else for (const [x, y] of shape.points) widen(bounds, x, y);
    }
    this.#deltas.push(delta);
    applyDelta(this.#latest, delta);
    this.#changes += delta.set.length + delta.remove.length;
    // A copy is paid for by as many changes as it has shapes, so memory grows no faster than the trace.
    if (this.#changes < Math.max(MIN_CHANGES_PER_CHECKPOINT, this.#latest.size)) return;
    this.#changes = 0;
    this.#checkpoints.push({ timeMs: delta.timeMs, deltas: this.#deltas.length, scene: new Map(this.#latest) });
  }

  at(timeMs: number): Scene {
    const checkpoint = latestAt(this.#checkpoints, timeMs);
    const scene = new Map(checkpoint?.scene);
    const since = this.#deltas.slice(checkpoint?.deltas, countUntil(this.#deltas, timeMs));
    for (const delta of since) applyDelta(scene, delta);
    return scene;
  }
}
