import { fileURLToPath } from 'node:url';

const FOLDERS = {
  robot: new URL('../robots/', import.meta.url),
  scene: new URL('../scenes/', import.meta.url),
  task: new URL('../tasks/', import.meta.url),
};

const SCENES = ['merom', 'beechwood'];
const TASKS_OF_A_SCENE = ['hh', 'hl', 'lh', 'll', 'linked-light', 'linked-heavy'];

/** The names of the built-in data files. */
export const BUILT_IN = {
  robot: ['RidgebackUr', 'Jackal', 'Crazyflie'],
  scene: SCENES,
  task: SCENES.flatMap((scene) => TASKS_OF_A_SCENE.map((task) => `${scene}/${task}`)),
};

export function builtInFile(kind: keyof typeof BUILT_IN, name: string): string {
  return fileURLToPath(new URL(`${name}.yaml`, FOLDERS[kind]));
}
