export { household } from './environment.ts';
export {
  defineRobotType,
  defineScene,
  type HouseholdTaskDefinition,
  type RobotTypeDefinition,
  type SceneDefinition,
} from './input/definitions.ts';
