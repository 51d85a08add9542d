import type { SceneLayer, Shape } from '@teamgraph/core';
import { formatAction } from '@teamgraph/core/trace';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { EpisodeModel } from '../../episode/model.ts';
import type { Scene } from '../../episode/scene-history.ts';
import { stretchAt } from '../../episode/timed.ts';
import { usePalette } from '../../page/shell.tsx';
import { amount } from '../../wording.ts';
import { Canvas, useSize } from '../canvas.tsx';
import type { Selection } from '../navigation.tsx';
import { clamp } from '../playback.ts';
import { inkOn, toneAt } from '../terms.ts';
import { inDrawingOrder, type RobotLook, WorldPainter } from './paint.ts';
import { type Point, Projection } from './projection.ts';

export interface WorldProps {
  readonly model: EpisodeModel;
  readonly episode: number;
  readonly timeMs: number;
  readonly selection: Selection | undefined;
  onSelect(selection: Selection): void;
}

export function robotTypesOf({ robots }: EpisodeModel): string[] {
  return [...new Set([...robots.values()].map(({ type }) => type))];
}

function describe(shape: Shape, model: EpisodeModel, timeMs: number): string {
  const action = stretchAt(model.robots.get(shape.id)?.acts ?? [], timeMs)?.event.action;
  const age =
    typeof shape.seenStep === 'number' && `seen ${amount(model.clock.stepAt(timeMs) - shape.seenStep, 'step')} ago`;
  return [
    shape.label ?? shape.id,
    action && formatAction(action),
    shape.done && 'done',
    age,
    shape.seenStep === null && 'never seen',
  ]
    .filter(Boolean)
    .join(', ');
}

export function WorldMap(props: WorldProps & { layer: SceneLayer; scene: Scene }): JSX.Element {
  const { model, episode, timeMs, selection, layer, scene, onSelect } = props;
  const palette = usePalette();
  const [frame, size] = useSize();
  const [pointer, setPointer] = useState<Point>();
  const { bounds } = model.scenes[model.scenes.truth.isEmpty ? layer : 'truth'];
  const projection = new Projection(bounds, size, model.robots.size);
  const aspectRatio = String(clamp((bounds.right - bounds.left) / (bounds.top - bounds.bottom) || 1, 1 / 2, 2));
  const shapes = inDrawingOrder(scene.values());

  const paint = (context: CanvasRenderingContext2D): void => {
    const types = robotTypesOf(model);
    const agents = [...model.agents.keys()];
    const lookOf = (id: string): RobotLook | undefined => {
      const robot = model.robots.get(id);
      if (!robot) return undefined;
      const agent = agents[robot.team] ?? '';
      const tone = toneAt(model, agent, timeMs);
      const named = Object.values(stretchAt(robot.acts, timeMs)?.event.action ?? {}).flat();
      return {
        typeIndex: types.indexOf(robot.type),
        colour: palette[tone],
        textColour: inkOn(tone, palette),
        text: agents.length > 1 ? String(robot.team) : (id.match(/\d+$/)?.[0] ?? ''),
        target: named.map((name) => scene.get(String(name))).find(Boolean),
        isSelected: selection?.episode === episode && (selection.id === id || selection.id === agent),
      };
    };
    new WorldPainter(context, palette, projection).paint(shapes, model.clock.stepAt(timeMs), lookOf);
  };
  const shapeUnder = ([x, y]: Point): Shape | undefined =>
    shapes.findLast((shape) => {
      const [[centreX, centreY], [dx, dy]] = [projection.centre(shape), projection.reach(shape)];
      return Math.abs(x - centreX) < dx && Math.abs(y - centreY) < dy;
    });
  const onPointerDown = ({ offsetX, offsetY }: PointerEvent): void => {
    const id = shapeUnder([offsetX, offsetY])?.id;
    if (id && model.robots.has(id)) onSelect({ episode, kind: 'robot', id });
  };
  const hovered = pointer && shapeUnder(pointer);
  return (
    <div
      class="map"
      style={{ aspectRatio }}
      ref={frame}
      onPointerMove={({ offsetX, offsetY }) => setPointer([offsetX, offsetY])}
      onPointerLeave={() => setPointer(undefined)}
      onPointerDown={onPointerDown}
    >
      <Canvas {...size} label={`The world: ${layer}`} paint={paint} inputs={[scene, palette, selection]} />
      {hovered && <span class="pill hover">{describe(hovered, model, timeMs)}</span>}
    </div>
  );
}
