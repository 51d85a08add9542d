import { Document, visit } from 'yaml';
import type { HouseholdTaskDefinition } from './definitions.ts';

/** The keys whose values are written with one entry a line. */
const TABLES = new Set(['scene', 'rooms', 'furniture', 'starts', 'robotTypes', 'objects', 'nodes']);

/** The text of a task file. */
export function formatHouseholdTask(definition: HouseholdTaskDefinition): string {
  const document = new Document(definition, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_, node, path) {
      const parent = path.at(-1);
      const isTable = parent === document || (parent && 'key' in parent && TABLES.has(String(parent.key)));
      node.flow = !isTable;
      return isTable ? undefined : visit.SKIP;
    },
  });
  return document.toString({ lineWidth: 0 });
}
