export type { ProgramCommand } from './connection.ts';
export { type ProgramPlugins, startProgram } from './program.ts';
export { jsonSchemaOf, wireSchema } from './schema.ts';
