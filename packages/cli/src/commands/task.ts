import type { Command } from 'commander';
import { describeTask } from '../catalogue.ts';
import { addSetOption, type EpisodeFlags } from '../episode-options.ts';
import { print, printJson, printNote, printPairs } from '../output.ts';
import { registerGenerate } from './task-generate.ts';

const labels: Readonly<Record<string, string>> = { P: 'P(T)', C: 'C(T)' };

function formatValue(value: unknown): string {
  if (typeof value === 'number') return String(Number(value.toFixed(3)));
  if (Array.isArray(value)) return value.map(formatValue).join(', ') || 'none';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

async function info(task: string, flags: EpisodeFlags & { json?: boolean }): Promise<void> {
  const description = await describeTask({ task, env: flags.env, settings: flags.set });
  if (flags.json) return printJson(description);
  const { task: name, env, notes, ...facts } = description;
  print(`${name} (${env})`);
  printPairs(Object.entries(facts).map(([key, value]) => [labels[key] ?? key, formatValue(value)]));
  for (const note of notes) printNote(`note: ${note}`);
}

export function register(program: Command): void {
  const task = program.command('task').description('inspect or generate a task');
  addSetOption(task.command('info <name|file>').description('show P(T), C(T) and problems found at load'))
    .option('--env <name|file>', 'household, rescue or your own (default: the task’s)')
    .option('--json', 'print it as JSON')
    .action(info);
  registerGenerate(task);
}
