import { instanceSchema } from '@teamgraph/coalitions';
import { requireName } from '@teamgraph/core';
import { robotTypeSchema, sceneSchema, taskSchema } from '@teamgraph/household';
import { surrogateProfileSchema } from '@teamgraph/planners';
import { scenarioSchema } from '@teamgraph/rescue';
import { experimentSchema } from '@teamgraph/sweeps';
import { jsonSchemaOf, wireSchema } from '@teamgraph/wire';
import type { Command } from 'commander';
import { printJson } from '../output.ts';

const schemas: Readonly<Record<string, () => object>> = {
  wire: wireSchema,
  experiment: () => jsonSchemaOf(experimentSchema),
  'surrogate-profile': () => jsonSchemaOf(surrogateProfileSchema),
  'household-task': () => jsonSchemaOf(taskSchema),
  'household-scene': () => jsonSchemaOf(sceneSchema),
  'household-robot': () => jsonSchemaOf(robotTypeSchema),
  'rescue-scenario': () => jsonSchemaOf(scenarioSchema),
  'coalitions-instance': () => jsonSchemaOf(instanceSchema),
};
const names = Object.keys(schemas);

function printSchemas(name: string | undefined): void {
  if (name === undefined) printJson(Object.fromEntries(names.map((each) => [each, schemas[each]?.()])));
  else printJson(schemas[requireName('schema', name, names)]?.());
}

export function register(program: Command): void {
  program
    .command('schema')
    .description('print the JSON Schemas of the wire protocol and of the files that you write')
    .argument('[name]', `only this one: ${names.join(', ')}`)
    .option('--json', 'accepted for uniformity; the output is always JSON')
    .action(printSchemas);
}
