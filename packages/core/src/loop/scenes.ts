import { isDeepStrictEqual } from 'node:util';
import type { SceneLayer, Shape } from '../contracts/scene.ts';
import type { Runtime } from './runtime.ts';

/** Gives a function that puts on the trace what has changed in the world's scenes since it last ran. */
export function sceneRecorder(runtime: Runtime): () => void {
  const shown: Record<SceneLayer, Map<string, Shape>> = { truth: new Map(), belief: new Map() };
  return () => {
    if (!runtime.world.scene) return;
    for (const layer of ['truth', 'belief'] as const) {
      const before = shown[layer];
      const now = new Map<string, Shape>();
      const set: Shape[] = [];
      for (const shape of runtime.world.scene(layer)) {
        const old = before.get(shape.id);
        if (old !== shape && !isDeepStrictEqual(old, shape)) set.push(shape);
        before.delete(shape.id);
        now.set(shape.id, shape);
      }
      shown[layer] = now;
      if (set.length > 0 || before.size > 0) runtime.emit({ type: 'scene', layer, set, remove: [...before.keys()] });
    }
  };
}
