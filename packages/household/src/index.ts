export { defineHousehold, defineHouseholdTask, household } from './environment.ts';
export type { HouseholdOptions } from './input/activity.ts';
export {
  defineRobotType,
  defineScene,
  type HouseholdTaskDefinition,
  type RobotTypeDefinition,
  robotTypeSchema,
  type SceneDefinition,
  sceneSchema,
  taskSchema,
} from './input/definitions.ts';
export { type GeneratorOptions, generateTask } from './input/generate.ts';
export { formatHouseholdTask } from './input/write-task.ts';
