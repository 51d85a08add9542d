import { requireName } from '@teamgraph/core';
import type { Command } from 'commander';
import { type Catalogue, listBuiltIns } from '../catalogue.ts';
import { print, printJson, printPairs } from '../output.ts';

function printSection(title: string, entries: readonly { name: string; description: string }[]): void {
  print(title);
  printPairs(entries.map(({ name, description }) => [name, description]));
  print();
}

function printSettings({ settings }: Catalogue): void {
  for (const owner of new Set(settings.map((setting) => setting.owner))) {
    const own = settings.filter((setting) => setting.owner === owner);
    const entries = own.map(({ name, description, default: value }) => ({
      name,
      description: value === undefined ? description : `${description} (default: ${JSON.stringify(value)})`,
    }));
    printSection(`Settings of ${owner}`, entries);
  }
}

const printers: Record<keyof Catalogue, (catalogue: Catalogue) => void> = {
  environments: ({ environments }) => printSection('Environments', environments),
  tasks: ({ environments }) =>
    printSection(
      'Tasks',
      environments.map(({ name, tasks }) => ({ name, description: tasks.join(', ') })),
    ),
  patterns: ({ patterns }) => printSection('Patterns', patterns),
  planners: ({ planners }) => printSection('Planners', planners),
  presets: ({ presets }) => printSection('Presets', presets),
  settings: printSettings,
};
const topics = Object.keys(printers) as (keyof Catalogue)[];

async function list(asked: string | undefined, flags: { json?: boolean }): Promise<void> {
  const topic = asked === undefined ? undefined : (requireName('topic', asked, topics) as keyof Catalogue);
  const catalogue = await listBuiltIns();
  if (flags.json) return printJson(topic ? catalogue[topic] : catalogue);
  if (topic) return printers[topic](catalogue);
  for (const name of topics) if (name !== 'settings') printers[name](catalogue);
  print('"list settings" shows every key that --set and experiment files take.');
}

export function register(program: Command): void {
  program
    .command('list')
    .description('show what is built in')
    .argument('[topic]', topics.join(', '))
    .option('--json', 'print it as JSON')
    .action(list);
}
