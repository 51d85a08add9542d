import type { Shape, ShapeRole } from '@teamgraph/core';
import type { Bounds } from '../../episode/scene-history.ts';
import type { Size } from '../canvas.tsx';
import { clamp } from '../playback.ts';

export type Point = readonly [x: number, y: number];

const PADDING = 6;
/** Markers have their full size while each robot has a square this wide to itself. */
const PIXELS_PER_ROBOT = 50;
const LEAST_RADIUS: Partial<Record<ShapeRole, number>> = { robot: 6, person: 5, item: 3, goal: 4 };

/** From metres, with y pointing up, to a picture's pixels. */
export class Projection {
  readonly scale: number;
  readonly #origin: Point;
  /** In a small or crowded picture, markers shrink. */
  readonly #markerScale: number;

  constructor({ left, right, bottom, top }: Bounds, { width, height }: Size, robots: number) {
    const fit = (pixels: number, metres: number): number => Math.max(1, pixels - 2 * PADDING) / Math.max(metres, 1e-6);
    this.scale = Math.min(fit(width, right - left), fit(height, top - bottom));
    this.#markerScale = clamp(Math.min(width, height) / (PIXELS_PER_ROBOT * Math.sqrt(Math.max(robots, 15))), 0.4, 1);
    this.#origin = [width / 2 - (this.scale * (left + right)) / 2, height / 2 + (this.scale * (top + bottom)) / 2];
  }

  of([x, y]: Point): Point {
    return [this.#origin[0] + x * this.scale, this.#origin[1] - y * this.scale];
  }

  centre(shape: Shape): Point {
    return this.of(shape.kind === 'line' ? (shape.points[0] ?? [0, 0]) : [shape.x, shape.y]);
  }

  /** Half of its width and height on the screen. Things that move are never too small to see. */
  reach(shape: Shape): Point {
    if (shape.kind === 'line') return [0, 0];
    const least = (LEAST_RADIUS[shape.role] ?? 0) * this.#markerScale;
    const half = shape.kind === 'rect' ? [shape.width / 2, shape.height / 2] : [shape.radius, shape.radius];
    const most = shape.role === 'robot' ? 11 : Infinity;
    return half.map((metres) => Math.min(most, Math.max(least, metres * this.scale))) as [number, number];
  }
}
