import { extname } from 'node:path';
import { defineEnvironment, type Environment, requireName, type Task } from '@teamgraph/core';
import { BUILT_IN, builtInFile } from './assets.ts';
import { taskFromFile } from './input/task-file.ts';

function load(task: string): Task {
  if (extname(task) !== '') return taskFromFile(task);
  const name = requireName('task', task, BUILT_IN.task);
  return taskFromFile(builtInFile('task', name), name);
}

export const household: Environment = defineEnvironment({
  name: 'household',
  description: 'Arms, carriers and drones move objects through a house',
  version: 1,
  tasks: BUILT_IN.task,
  load,
});
