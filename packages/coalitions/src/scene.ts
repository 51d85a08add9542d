import type { Shape } from '@teamgraph/core';
import type { Field } from './field.ts';
import { type Problem, placesOf } from './problem.ts';
import { pointAt } from './state.ts';

/** Sizes as shares of the field's width, since a file may be in any unit. */
const PLACE_SHARE = 0.03;
const ROBOT_SHARE = 0.012;

export function sceneOf(problem: Problem, { units, doneSteps, step }: Field): Shape[] {
  const extent = (axis: 0 | 1): { low: number; span: number } => {
    const values = placesOf(problem).map(({ point }) => point[axis]);
    return { low: Math.min(...values), span: Math.max(...values) - Math.min(...values) };
  };
  const [across, up] = [extent(0), extent(1)];
  const size = Math.max(across.span, up.span) || 1;
  const radius = size * PLACE_SHARE;
  const margin = 4 * radius;
  return [
    {
      id: 'field',
      role: 'area',
      kind: 'rect',
      x: across.low + across.span / 2,
      y: up.low + up.span / 2,
      width: across.span + margin,
      height: up.span + margin,
    },
    ...[problem.start, problem.end].map(
      ({ id, point: [x, y] }): Shape => ({
        id,
        role: 'fixture',
        label: id,
        kind: 'rect',
        x,
        y,
        width: 2 * radius,
        height: 2 * radius,
      }),
    ),
    ...problem.jobs.map(
      ({ id, skills, point: [x, y] }): Shape => ({
        id,
        role: 'goal',
        label: `${id} ${skills.join('')}`,
        done: doneSteps.has(id),
        kind: 'circle',
        x,
        y,
        radius,
      }),
    ),
    ...[...units.values()].map(({ id, whereabouts }, index): Shape => {
      // Each robot has its own side of a place, so that a crew is not drawn as one.
      const angle = (2 * Math.PI * index) / units.size;
      const [x, y] = pointAt(whereabouts, step);
      const offset = (part: number): number => Math.round(100 * radius * part) / 100;
      return {
        id,
        role: 'robot',
        kind: 'circle',
        x: x + offset(Math.cos(angle)),
        y: y + offset(Math.sin(angle)),
        radius: size * ROBOT_SHARE,
      };
    }),
  ];
}
