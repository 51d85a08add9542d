import type { Shape } from '@teamgraph/core';
import type { Scene } from './scene-history.ts';

/** A thing about which the team's belief is wrong. It lacks `believed` if the team does not know of it. */
export interface Mistake {
  readonly actual?: Shape;
  readonly believed?: Shape;
}

const placeOf = (shape: Shape): string => (shape.kind === 'line' ? String(shape.points) : `${shape.x} ${shape.y}`);

/** What is missing, gone, elsewhere or of another kind than the team believes. */
export function mistakesIn(truth: Scene, belief: Scene): Mistake[] {
  const isRight = ({ actual, believed }: Mistake): boolean =>
    actual !== undefined &&
    actual.role === believed?.role &&
    actual.done === believed.done &&
    placeOf(actual) === placeOf(believed);
  return [...new Set([...truth.keys(), ...belief.keys()])]
    .map((id) => ({ actual: truth.get(id), believed: belief.get(id) }))
    .filter((mistake) => !isRight(mistake));
}
