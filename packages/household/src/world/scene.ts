import type { SceneLayer, Shape } from '@teamgraph/core';
import { type Entity, type Footprint, type State, toMetres, type View } from '../model/state.ts';
import { Knowledge } from './knowledge.ts';
import type { WorldState } from './state.ts';

type Rectangle = Pick<Extract<Shape, { kind: 'rect' }>, 'kind' | 'x' | 'y' | 'width' | 'height'>;

/** Objects that share a point are fanned out by this much, so that each can be seen. */
const FAN_CM = 18;
const GOLDEN_ANGLE = 2.4;

function rectangleOf({ x, y, halfWidth, halfDepth }: Footprint): Rectangle {
  return {
    kind: 'rect',
    x: toMetres(x),
    y: toMetres(y),
    width: toMetres(2 * halfWidth),
    height: toMetres(2 * halfDepth),
  };
}

function shapeOf(entity: Entity, state: Readonly<State>): Shape {
  const { id, kind, index } = entity;
  const label = `${id}${state.isClosed ? ' (closed)' : ''}${state.isOn ? ' (on)' : ''}${state.isBroken ? ' (broken)' : ''}`;
  if (kind === 'room' || kind === 'furniture') {
    return { id, role: kind === 'room' ? 'area' : 'fixture', label, ...rectangleOf(state) };
  }
  const fan = kind === 'object' && state.parent?.kind !== 'robot' ? FAN_CM : 0;
  return {
    id,
    role: kind === 'robot' ? 'robot' : 'item',
    label,
    kind: 'circle',
    x: toMetres(state.x + Math.round(fan * Math.cos(index * GOLDEN_ANGLE))),
    y: toMetres(state.y + Math.round(fan * Math.sin(index * GOLDEN_ANGLE))),
    radius: toMetres(state.radius),
  };
}

/** Draws the truth, or what all teams together believe. An unchanged thing keeps its shape object. */
export class Painter {
  readonly #world: WorldState;
  readonly #pooled: Knowledge;
  readonly #shapes = new WeakMap<State, Shape>();
  /** Each piece of furniture that a job leads to, drawn as pending and as done. */
  readonly #goals = new Map<Entity, readonly [Shape, Shape]>();

  constructor(world: WorldState) {
    this.#world = world;
    this.#pooled = new Knowledge({
      history: world.truth,
      sight: world.traffic.pooledSight,
      team: undefined,
      holdBeliefSteps: world.pace.holdBeliefSteps,
    });
    for (const { target, isNeedless } of world.goals.jobs) {
      if (target.kind !== 'furniture' || isNeedless) continue;
      const goal = { id: `goal:${target.id}`, role: 'goal', ...rectangleOf(world.house.get(target)) } as const;
      this.#goals.set(target, [
        { ...goal, done: false },
        { ...goal, done: true },
      ]);
    }
  }

  paint(layer: SceneLayer): Shape[] {
    const { house, fleet, truth, progress } = this.#world;
    const pooled = this.#pooled;
    const view: View = layer === 'truth' ? truth : pooled;
    const shown = [...house.entities, ...fleet.bodies].filter(
      (entity) => layer === 'truth' || !pooled.isUnfound(entity),
    );
    const shapes = shown.map((entity) => {
      const state = view.get(entity);
      const shape = this.#shapes.get(state) ?? shapeOf(entity, state);
      this.#shapes.set(state, shape);
      return layer === 'belief' && entity.kind === 'room' ? { ...shape, seenStep: pooled.lookedStep(entity) } : shape;
    });
    const pending = new Set(progress.jobs.unfinished.map(({ target }) => target));
    for (const [support, [open, done]] of this.#goals) shapes.push(pending.has(support) ? open : done);
    return shapes;
  }
}
