/** What a shape stands for. The viewer chooses its colour and layer from this. */
export type ShapeRole =
  'area' | 'blocked' | 'path' | 'fixture' | 'goal' | 'hazard' | 'slow' | 'item' | 'person' | 'robot';

interface ShapeBase {
  /** The same from step to step. A robot's shape has the robot's id. */
  readonly id: string;
  readonly role: ShapeRole;
  readonly label?: string;
  /** For a goal: whether it has been met. */
  readonly done?: boolean;
  /** When the team last looked here, or `null` for never. The viewer shades by its age. */
  readonly seenStep?: number | null;
}

/** A neutral shape for the viewer, in metres, with y pointing up. `x` and `y` are its centre. */
export type Shape = ShapeBase &
  (
    | { readonly kind: 'rect'; readonly x: number; readonly y: number; readonly width: number; readonly height: number }
    | { readonly kind: 'circle'; readonly x: number; readonly y: number; readonly radius: number }
    | { readonly kind: 'line'; readonly points: readonly (readonly [x: number, y: number])[] }
  );

export type SceneLayer = 'truth' | 'belief';
