import type { Shape } from '@teamgraph/core';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { actionAt, doingAt } from '../../episode/lanes.ts';
import type { Mistake } from '../../episode/mistakes.ts';
import type { EpisodeModel } from '../../episode/model.ts';
import type { Scene } from '../../episode/scene-history.ts';
import { usePalette } from '../../page/shell.tsx';
import { amount } from '../../wording.ts';
import { Canvas, useSize } from '../canvas.tsx';
import type { Selection } from '../navigation.tsx';
import { clamp } from '../playback.ts';
import { groupColour, inkOn, toneAt } from '../terms.ts';
import type { Layer } from '../view-state.ts';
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

function mistakeText({ role, done }: Shape, believed: Shape | undefined): string {
  if (!believed) return 'not known to the team';
  if (believed.role !== role) return `believed ${believed.role === 'area' ? 'clear' : believed.role}`;
  return believed.done === done ? 'believed elsewhere' : `believed ${believed.done ? 'done' : 'not done'}`;
}

function describe(shape: Shape, model: EpisodeModel, timeMs: number, mistakes: readonly Mistake[]): string {
  const robot = model.robots.get(shape.id);
  const mistake = mistakes.find(({ actual }) => actual === shape);
  const age =
    typeof shape.seenStep === 'number' && `seen ${amount(model.clock.stepAt(timeMs) - shape.seenStep, 'step')} ago`;
  return [
    shape.label ?? shape.id,
    robot && doingAt(robot, timeMs),
    mistake && mistakeText(shape, mistake.believed),
    shape.done && 'done',
    age,
    shape.seenStep === null && 'never seen',
  ]
    .filter(Boolean)
    .join(', ');
}

export function WorldMap(
  props: WorldProps & { layer: Layer; scene: Scene; mistakes: readonly Mistake[] },
): JSX.Element {
  const { model, episode, timeMs, selection, layer, scene, mistakes, onSelect } = props;
  const palette = usePalette();
  const [frame, size] = useSize();
  const [pointer, setPointer] = useState<Point>();
  const { bounds } = model.scenes[model.scenes.truth.isEmpty ? 'belief' : 'truth'];
  const projection = new Projection(bounds, size, model.robots.size);
  const aspectRatio = String(clamp((bounds.right - bounds.left) / (bounds.top - bounds.bottom) || 1, 1 / 2, 2));
  const shapes = inDrawingOrder(scene.values());

  const paint = (context: CanvasRenderingContext2D): void => {
    const types = robotTypesOf(model);
    const agents = [...model.agents.keys()];
    const groups = model.network.groupsAt(timeMs);
    const halos = new Map(
      groups.length > 1 ? groups.flatMap((ids, index) => ids.map((id) => [id, groupColour(index, palette)])) : [],
    );
    const lookOf = (id: string): RobotLook | undefined => {
      const robot = model.robots.get(id);
      if (!robot) return undefined;
      const agent = agents[robot.team] ?? '';
      const tone = toneAt(model, agent, timeMs);
      const named = Object.values(actionAt(robot, timeMs) ?? {}).flat();
      return {
        typeIndex: types.indexOf(robot.type),
        colour: palette[tone],
        textColour: inkOn(tone, palette),
        text: agents.length > 1 ? String(robot.team) : (id.match(/\d+$/)?.[0] ?? ''),
        halo: halos.get(id),
        target: named.map((name) => scene.get(String(name))).find(Boolean),
        isSelected: selection?.episode === episode && (selection.id === id || selection.id === agent),
      };
    };
    const painter = new WorldPainter(context, palette, projection);
    painter.paint(shapes, model.clock.stepAt(timeMs), lookOf);
    for (const mistake of mistakes) painter.mistake(mistake);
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
      {hovered && <span class="pill hover">{describe(hovered, model, timeMs, mistakes)}</span>}
    </div>
  );
}
