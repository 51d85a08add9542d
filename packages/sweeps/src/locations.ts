import { fileURLToPath } from 'node:url';
import { runsFromSource } from '@teamgraph/episodes';

export const presetsFolder = fileURLToPath(new URL('../presets/', import.meta.url));
export const workerUrl = new URL(runsFromSource ? './sweep/worker.ts' : './worker.js', import.meta.url);
