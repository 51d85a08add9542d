import type { Shape, ShapeRole } from '@teamgraph/core';
import type { Mistake } from '../../episode/mistakes.ts';
import { FONT, type Palette } from '../../page/palette.ts';
import { clamp } from '../playback.ts';
import type { Point, Projection } from './projection.ts';

/** The corners of the marker of each robot type in turn, as a circle where there are none. */
export const MARKERS: readonly (readonly Point[])[] = [
  [
    [-0.9, -0.9],
    [0.9, -0.9],
    [0.9, 0.9],
    [-0.9, 0.9],
  ],
  [],
  [
    [0, -1.2],
    [1.2, 0],
    [0, 1.2],
    [-1.2, 0],
  ],
  [
    [0, -1.3],
    [1.25, 0.9],
    [-1.25, 0.9],
  ],
  ...[3, 5, 6].map((sides) =>
    Array.from({ length: sides }, (_, corner): Point => {
      const angle = (2 * Math.PI * corner) / sides;
      const radius = sides === 3 ? 1.35 : 1.15;
      return [radius * Math.sin(angle), radius * Math.cos(angle)];
    }),
  ),
];

/** A place that was last seen this long ago is shaded in full. */
export const STALE_STEPS = 100;

const ROLE_ORDER: readonly ShapeRole[] = [
  'area',
  'blocked',
  'slow',
  'hazard',
  'path',
  'fixture',
  'goal',
  'person',
  'robot',
  'item',
];
/** From this many pixels to a metre there is room for the furniture's names. */
const FIXTURE_LABEL_SCALE = 45;
const HALF_LABEL_HEIGHT = 5;

/** How the episode, and not the scene, dresses a robot. */
export interface RobotLook {
  readonly typeIndex: number;
  readonly colour: string;
  readonly textColour: string;
  readonly text: string;
  /** The shape that its running action names. */
  readonly target?: Shape;
  /** The colour of those that it can reach, while the network is split. */
  readonly halo?: string;
  readonly isSelected: boolean;
}

/** Bottom first. Among robots the small ones are on top, as a drone is above its carrier. */
export function inDrawingOrder(shapes: Iterable<Shape>): Shape[] {
  const byRole = new Map<string, Shape[]>(ROLE_ORDER.map((role) => [role, []]));
  for (const shape of shapes) byRole.get(shape.role)?.push(shape);
  const radiusOf = (shape: Shape): number => (shape.kind === 'circle' ? shape.radius : 0);
  byRole.get('robot')?.sort((a, b) => radiusOf(b) - radiusOf(a));
  return [...byRole.values()].flat();
}

export function colourOf(role: ShapeRole, palette: Palette): string {
  const { floor, blocked, slow, fire, wall, fixture, X, cargo, ink } = palette;
  return {
    area: floor,
    blocked,
    slow,
    hazard: fire,
    path: wall,
    fixture,
    goal: X,
    robot: ink,
    person: cargo,
    item: cargo,
  }[role];
}

const hatches = new Map<string, CanvasPattern>();

/** Tells what is blocked from what is only shaded. */
function hatchIn(colour: string, context: CanvasRenderingContext2D): CanvasPattern {
  const known = hatches.get(colour);
  if (known) return known;
  const tile = new OffscreenCanvas(4, 4);
  const pen = tile.getContext('2d') as OffscreenCanvasRenderingContext2D;
  pen.fillStyle = colour;
  pen.globalAlpha = 0.6;
  for (let at = 0; at < 4; at++) pen.fillRect(at, 3 - at, 1, 1);
  const hatch = context.createPattern(tile, 'repeat') as CanvasPattern;
  hatches.set(colour, hatch);
  return hatch;
}

export class WorldPainter {
  readonly #context: CanvasRenderingContext2D;
  readonly #palette: Palette;
  readonly #projection: Projection;
  readonly #hatch: CanvasPattern;
  readonly #taken: { x: number; y: number; halfWidth: number; halfHeight: number }[] = [];

  constructor(context: CanvasRenderingContext2D, palette: Palette, projection: Projection) {
    this.#context = context;
    this.#palette = palette;
    this.#projection = projection;
    this.#hatch = hatchIn(palette.faint, context);
    context.textAlign = 'center';
    context.textBaseline = 'middle';
    context.lineJoin = 'round';
  }

  paint(shapes: readonly Shape[], step: number, lookOf: (robot: string) => RobotLook | undefined): void {
    const movesAbout = ({ role }: Shape): boolean => role === 'robot' || role === 'person' || role === 'item';
    const [ground, movers] = [shapes.filter((shape) => !movesAbout(shape)), shapes.filter(movesAbout)];
    for (const shape of ground) this.#shape(shape, step);
    for (const shape of shapes)
      if (shape.role === 'robot' || (shape.role === 'goal' && shape.kind === 'circle')) this.#reserve(shape);
    this.#context.font = `9.5px ${FONT}`;
    const hasRoom = (shape: Shape): boolean => shape.role !== 'fixture' || this.#projection.scale > FIXTURE_LABEL_SCALE;
    for (const shape of ground) if (shape.label && hasRoom(shape)) this.#label(shape, shape.label);
    const looks = new Map(movers.map((shape) => [shape, shape.role === 'robot' ? lookOf(shape.id) : undefined]));
    for (const [shape, look] of looks) if (look?.halo) this.#halo(shape, look.halo);
    for (const [shape, look] of looks) if (look?.target) this.#heading(shape, look.target);
    this.#context.font = `600 9px ${FONT}`;
    const robotsAt = new Map<string, Shape>();
    for (const [shape, look] of looks) {
      const spot = String(this.#projection.centre(shape));
      if (look) {
        this.#robot(shape, look);
        robotsAt.set(spot, shape);
        continue;
      }
      // What a robot carries goes on its shoulder, so as not to hide its number.
      const carrier = robotsAt.get(spot);
      const shift = carrier ? 0.8 * this.#projection.reach(carrier)[0] : 0;
      this.#context.translate(shift, -shift);
      this.#shape(shape, step);
      this.#context.translate(-shift, shift);
    }
    for (const shape of movers) if (shape.label && shape.role === 'person') this.#label(shape, shape.label);
  }

  /** A ring round what the team does not know of, and a dashed outline where it believes something that is not so. */
  mistake({ actual, believed }: Mistake): void {
    const { stale, accent } = this.#palette;
    const shape = believed ?? actual;
    if (!shape) return;
    if (actual && believed) this.#heading(believed, actual, accent);
    this.#outline(shape, shape.kind === 'circle' || !believed ? 2.5 : -1);
    this.#context.setLineDash(believed ? [3, 2] : []);
    this.#stroke(believed ? accent : stale, 1.5);
    this.#context.setLineDash([]);
  }

  #halo(shape: Shape, colour: string): void {
    this.#outline(shape, 5);
    this.#fill(colour, 0.55);
  }

  /** Keeps labels off it. */
  #reserve(shape: Shape): void {
    const [[x, y], [halfWidth, halfHeight]] = [this.#projection.centre(shape), this.#projection.reach(shape)];
    this.#taken.push({ x, y, halfWidth, halfHeight });
  }

  #outline(shape: Shape, margin = 0): void {
    const context = this.#context;
    const [x, y] = this.#projection.centre(shape);
    const [dx, dy] = this.#projection.reach(shape).map((half) => Math.max(0, half + margin)) as [number, number];
    context.beginPath();
    if (shape.kind === 'rect') context.rect(x - dx, y - dy, 2 * dx, 2 * dy);
    else if (shape.kind === 'circle') context.arc(x, y, dx, 0, 2 * Math.PI);
    else for (const point of shape.points) context.lineTo(...this.#projection.of(point));
  }

  #fill(colour: string | CanvasPattern, alpha = 1): void {
    this.#context.globalAlpha = alpha;
    this.#context.fillStyle = colour;
    this.#context.fill();
    this.#context.globalAlpha = 1;
  }

  #stroke(colour: string, lineWidth: number): void {
    this.#context.strokeStyle = colour;
    this.#context.lineWidth = lineWidth;
    this.#context.stroke();
  }

  #shape(shape: Shape, step: number): void {
    const palette = this.#palette;
    const colour = colourOf(shape.role, palette);
    this.#outline(shape);
    if (shape.kind === 'line') {
      this.#stroke(shape.role === 'area' || shape.role === 'blocked' ? palette.wall : colour, 1.5);
      return;
    }
    this.#fill(colour, shape.role === 'goal' ? (shape.done ? 0.85 : 0.14) : 1);
    if (shape.role === 'blocked') this.#fill(this.#hatch);
    if (shape.seenStep !== undefined && shape.role !== 'hazard') {
      const age = shape.seenStep === null ? 1 : Math.min(1, (step - shape.seenStep) / STALE_STEPS);
      this.#fill(palette.stale, 0.6 * Math.max(0, age));
    }
    if (shape.role === 'goal') this.#stroke(colour, 1.25);
    else if (shape.role === 'area' && shape.label) this.#stroke(palette.wall, 1.25);
    else if (shape.role === 'item' || shape.role === 'person') this.#stroke(palette.panel, 1);
  }

  /** Takes the first spot that covers no robot and no other label. With none, or no room in its area, it is left out. */
  #label(shape: Shape, text: string): void {
    const context = this.#context;
    const halfWidth = context.measureText(text).width / 2;
    const [centreX, centreY] = this.#projection.centre(shape);
    const [dx, dy] = this.#projection.reach(shape);
    const isArea = shape.role === 'area';
    const [width, height] = [context.canvas.width / devicePixelRatio, context.canvas.height / devicePixelRatio];
    const [left, beside] = [centreX - dx + halfWidth + 4, dx + halfWidth + 3];
    const spots: Point[] = isArea
      ? [
          [left, centreY - dy + 8],
          [left, centreY + dy - 7],
        ]
      : [
          [centreX, centreY + dy + 6],
          [centreX, centreY - dy - 6],
          [centreX + beside, centreY],
          [centreX - beside, centreY],
        ];
    const isFree = ([x, y]: Point): boolean =>
      this.#taken.every(
        (other) =>
          Math.abs(other.y - y) >= other.halfHeight + HALF_LABEL_HEIGHT ||
          Math.abs(other.x - x) >= other.halfWidth + halfWidth + 2,
      );
    const inPicture = ([x, y]: Point): Point => [
      clamp(x, halfWidth + 1, width - halfWidth - 1),
      clamp(y, HALF_LABEL_HEIGHT, height - HALF_LABEL_HEIGHT),
    ];
    const spot = spots.map(inPicture).find(isFree);
    if (!spot || (isArea && halfWidth + 3 > dx)) return;
    const [x, y] = spot;
    this.#taken.push({ x, y, halfWidth, halfHeight: HALF_LABEL_HEIGHT });
    context.fillStyle = isArea ? this.#palette.muted : this.#palette.ink;
    context.fillText(text, x, y);
  }

  #heading(robot: Shape, target: Shape, colour = this.#palette.muted): void {
    const context = this.#context;
    context.beginPath();
    for (const shape of [robot, target]) context.lineTo(...this.#projection.centre(shape));
    context.setLineDash([3, 3]);
    this.#stroke(colour, 1);
    context.setLineDash([]);
  }

  #robot(shape: Shape, { typeIndex, colour, text, textColour, isSelected }: RobotLook): void {
    const context = this.#context;
    const [x, y] = this.#projection.centre(shape);
    const [radius] = this.#projection.reach(shape);
    const corners = MARKERS[typeIndex % MARKERS.length] ?? [];
    context.beginPath();
    if (corners.length === 0) context.arc(x, y, radius, 0, 2 * Math.PI);
    for (const [dx, dy] of corners) context.lineTo(x + dx * radius, y + dy * radius);
    context.closePath();
    this.#fill(colour);
    this.#stroke(this.#palette.ink, isSelected ? 2 : 0.75);

    context.fillStyle = textColour;
    if (radius > 5) context.fillText(text, x, y + 0.5);
  }
}
