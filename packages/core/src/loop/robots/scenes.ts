import { isDeepStrictEqual } from 'node:util';
import type { World } from '../../contracts/environment.ts';
import type { SceneLayer, Shape } from '../../contracts/scene.ts';
import type { Recorder } from '../recorder.ts';

/** Gives a function that puts on the trace what has changed in the world's scenes since it last ran. */
export function sceneRecorder(world: World, recorder: Recorder): () => void {
  const shown: Record<SceneLayer, Map<string, Shape>> = { truth: new Map(), belief: new Map() };
  return () => {
    if (!world.scene) return;
    for (const layer of ['truth', 'belief'] as const) {
      const before = shown[layer];
      const now = new Map<string, Shape>();
      const set: Shape[] = [];
      for (const shape of world.scene(layer)) {
        const old = before.get(shape.id);
        if (old !== shape && !isDeepStrictEqual(old, shape)) set.push(shape);
        before.delete(shape.id);
        now.set(shape.id, shape);
      }
      shown[layer] = now;
      if (set.length > 0 || before.size > 0) recorder.emit({ type: 'scene', layer, set, remove: [...before.keys()] });
    }
  };
}
