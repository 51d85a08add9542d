import type { Shape } from '@teamgraph/core';
import type { Scene } from './scene-history.ts';

/** A thing about which the team's belief is wrong. It lacks `believed` if the team does not know of it. */
export interface Mistake {
  readonly actual?: Shape;
  readonly believed?: Shape;
}

const placeOf = (shape: Shape): string => (shape.kind === 'line' ? String(shape.points) : `${shape.x} ${shape.y}`);

const lookOf = (shape: Shape): string => `${shape.role} ${shape.done} ${placeOf(shape)}`;

/** What is missing, gone, elsewhere or of another kind than the team believes. */
export function mistakesIn(truth: Scene, belief: Scene): Mistake[] {
  // A team may have its own names for what it finds, so shapes with no namesake are matched by their looks.
  const unmatched = (scene: Scene, other: Scene): Shape[] => [...scene.values()].filter(({ id }) => !other.has(id));
  const [unknown, imagined] = [unmatched(truth, belief), unmatched(belief, truth)];
  const [seen, there] = [new Set(imagined.map(lookOf)), new Set(unknown.map(lookOf))];
  const differing = [...truth.values()].flatMap((actual) => {
    const believed = belief.get(actual.id);
    return believed && lookOf(believed) !== lookOf(actual) ? [{ actual, believed }] : [];
  });
  return [
    ...unknown.filter((shape) => !seen.has(lookOf(shape))).map((actual) => ({ actual })),
    ...differing,
    ...imagined.filter((shape) => !there.has(lookOf(shape))).map((believed) => ({ believed })),
  ];
}
