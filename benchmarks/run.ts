// `npm run benchmark [-- NAME...]`: runs each benchmark in a fresh process and prints Markdown tables.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { fileURLToPath } from 'node:url';
import type { Benchmark, Row } from './measure.ts';

const CHILD_FLAG = '--child';
const fileOf = (name: string): URL => new URL(`${name}.ts`, import.meta.url);

/** Benchmarks are the files here that have a default export; the rest are their helpers. */
function discover(): string[] {
  return readdirSync(new URL('.', import.meta.url))
    .filter((file) => file.endsWith('.ts'))
    .map((file) => file.slice(0, -'.ts'.length))
    .filter((name) => /^export default /m.test(readFileSync(fileOf(name), 'utf8')))
    .sort();
}

async function runInFreshProcess(name: string): Promise<Row[] | undefined> {
  const child = fork(fileURLToPath(import.meta.url), [CHILD_FLAG, name], {
    execArgv: [...process.execArgv, '--expose-gc'],
    // Whatever a benchmark prints goes to standard error, so that standard output is the report alone.
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  let rows: Row[] | undefined;
  child.on('message', (message) => {
    rows = message as Row[];
  });
  await once(child, 'close');
  return rows;
}

function formatTable(rows: Row[]): string {
  const lines = rows.map(({ feature, size, value, unit, target = '', met }) => {
    const digits = value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
    const figure = typeof value === 'number' ? `${value.toLocaleString('en-US', digits)} ${unit}` : 'not a number';
    const verdict = met === undefined ? '' : met ? 'yes' : '**no**';
    return `| ${[feature, size, figure, target, verdict].map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  });
  return ['| Feature | Size | Measured | Target | Met |', '| --- | --- | ---: | --- | --- |', ...lines].join('\n');
}

function describeHardware(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  return `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${memory}, ${type()}, Node ${process.versions.node}`;
}

async function report(chosen: string[]): Promise<number> {
  const known = discover();
  const unknown = chosen.find((name) => !known.includes(name));
  if (unknown) {
    console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(', ')}.`);
    return 2;
  }
  console.log(`Hardware: ${describeHardware()}.`);
  let status = 0;
  for (const name of chosen.length > 0 ? chosen : known) {
    console.error(`Running ${name}...`);
    const rows = await runInFreshProcess(name);
    if (!rows) status = 1;
    console.log(`\n## ${name}\n\n\`npm run benchmark -- ${name}\`\n\n${rows ? formatTable(rows) : 'Failed.'}`);
  }
  return status;
}

const args = process.argv.slice(2);
if (args[0] === CHILD_FLAG) {
  const benchmark: Benchmark = (await import(fileOf(String(args[1])).href)).default;
  process.send?.(await benchmark(), () => process.exit(0));
} else {
  process.exitCode = await report(args);
}
