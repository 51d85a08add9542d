import { writeFileSync } from 'node:fs';
import { InputError } from '@teamgraph/core';
import { type Command, InvalidArgumentError } from 'commander';
import { wholeNumber } from '../episode-options.ts';
import { print, printJson, printNote, shellWord } from '../output.ts';

interface GenerateFlags {
  nodes?: number;
  parallelism?: number;
  heterogeneity?: number;
  joins?: number;
  robots?: number;
  rooms?: number;
  columns?: number;
  hidden?: number;
  arrivals?: number;
  arrivalSteps?: number;
  batch?: number;
  deadlineSteps?: number;
  seed?: number;
  out?: string;
  json?: boolean;
}

function fraction(text: string): number {
  const [, numerator, denominator = '1'] = text.match(/^([\d.]+)(?:\/([\d.]+))?$/) ?? [];
  const value = Number(numerator) / Number(denominator);
  if (Number.isFinite(value)) return value;
  throw new InvalidArgumentError('Expected a number or a fraction, such as 0.5 or 2/3.');
}

async function generate({ out, json, parallelism, heterogeneity, ...options }: GenerateFlags): Promise<void> {
  const { formatHouseholdTask, generateTask } = await import('@teamgraph/household');
  const task = generateTask({ ...options, P: parallelism, C: heterogeneity });
  if (out === undefined) return json ? printJson(task) : print(formatHouseholdTask(task).trimEnd());
  try {
    writeFileSync(out, /\.json$/i.test(out) ? `${JSON.stringify(task)}\n` : formatHouseholdTask(task));
  } catch (error) {
    throw new InputError(`cannot be written: ${(error as Error).message}`, { file: out });
  }
  if (json) printJson({ task: task.name, file: out });
  else printNote(`Wrote ${task.name}. Run it with: npx teamgraph run --task ${shellWord(out)}`);
}

export function registerGenerate(task: Command): void {
  task
    .command('generate')
    .description('make a solvable household task with a chosen P(T) and C(T)')
    .option('--nodes <n>', 'how many nodes, up to 10,000 (default: 10)', wholeNumber(1))
    .option('-P, --parallelism <p>', 'P(T), the nodes in a layer (default: 1)', fraction)
    .option('-C, --heterogeneity <c>', 'C(T), from 1/3 to 2/3 (default: 1/3)', fraction)
    .option('--joins <share>', 'share of nodes that also wait for another route (default: 0)', fraction)
    .option('--robots <n>', 'robots that the house must hold, up to 1,500 (default: 3 a route)', wholeNumber(1))
    .option(
      '--rooms <n>',
      'rooms of 6 m, over which routes and teams are spread (default: one a route)',
      wholeNumber(1),
    )
    .option('--columns <n>', 'rooms in a row (default: a square house)', wholeNumber(1))
    .option('--hidden <share>', 'share of routes whose cargo must be found (default: 0)', fraction)
    .option('--arrivals <share>', 'share of routes that arrive late, each at one agent (default: 0)', fraction)
    .option('--arrival-steps <n>', 'the period over which they arrive (default: 20 a node)', wholeNumber(1))
    .option('--batch <n>', 'routes that arrive together, at the same agent (default: 1)', wholeNumber(1))
    .option(
      '--deadline-steps <n>',
      'a route’s n-th node is due n times this long after its arrival (default: no deadlines)',
      wholeNumber(1),
    )
    .option('--seed <n>', 'random seed (default: 1)', wholeNumber(0))
    .option('--out <file>', 'write a YAML or JSON file (default: print YAML)')
    .option('--json', 'print JSON')
    .action(generate);
}
