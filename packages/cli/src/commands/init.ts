import type { Command } from 'commander';
import { print, printJson, printPairs, shellWord } from '../output.ts';
import { writeStarter } from '../starter.ts';

function init(folder: string, { json, python }: { json?: boolean; python?: boolean }): void {
  const { written, kept } = writeStarter(folder, python);
  if (json) {
    printJson({ written, kept });
    return;
  }
  if (written.length > 0) print(`Wrote ${written.join(', ')}.`);
  if (kept.length > 0) print(`Already there, and left alone: ${kept.join(', ')}.`);
  print(folder === '.' ? '\nNext:' : `\nNext, after cd ${shellWord(folder)}:`);
  const pattern = python ? './pattern.py' : './pattern.ts';
  printPairs([
    [`npx teamgraph run --pattern ${pattern} --robots 9`, 'one episode'],
    [`npx teamgraph check pattern ${pattern}`, 'look for deadlocks and the like'],
    ['npx teamgraph bench experiment.yaml --out results', 'compare it with shape'],
    python
      ? ['npx teamgraph run --planner ./planner.py --robots 9', 'a planner of your own']
      : ['node --test', 'run its test'],
  ]);
}

export function register(program: Command): void {
  program
    .command('init')
    .description('write a starter pattern, experiment and test')
    .argument('[folder]', 'where to write them', '.')
    .option('--python', 'write a pattern and a planner in Python')
    .option('--json', 'print the files as JSON')
    .action(init);
}
