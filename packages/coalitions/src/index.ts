export { coalitions, defineCoalitionsTask } from './environment.ts';
export { type CoalitionsGeneratorOptions, generateCoalitions } from './generate.ts';
export { type Instance as CoalitionsInstance, instanceSchema } from './instance.ts';
