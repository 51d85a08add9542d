// BDDL parsing and goal evaluation, beside the `bddl` package from PyPI on the same files. Needs python3.
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { evaluateGoal, type Fact, type Problem, parseBddl, predicatesOf } from '@teamgraph/bddl';
import { count, medianMs, type Row } from './measure.ts';
import { runPeer } from './python.ts';

const PEER = 'bddl==3.6.0';
const RUNS = 9;
/** Enough for the JIT compiler to settle. */
const REPEATS = { runs: RUNS, warmUps: 5 };
const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const CORPUS = pathOf('../../shared/data/bddl');

interface Workload {
  texts: string[];
  rows: { problem: number; facts: Fact[] }[];
}

type Timings = Record<'parseMs' | 'firstMs' | 'repeatMs', number>;

function readWorkload(): Workload {
  const lines = readFileSync(`${CORPUS}/verdicts.jsonl`, 'utf8').trim().split('\n');
  const verdicts: { activity: string; facts: Fact[] }[] = lines.map((line) => JSON.parse(line));
  const activities = [...new Set(verdicts.map(({ activity }) => activity))];
  return {
    texts: activities.map((activity) => readFileSync(`${CORPUS}/${activity}.bddl`, 'utf8')),
    rows: verdicts.map(({ activity, facts }) => ({ problem: activities.indexOf(activity), facts })),
  };
}

async function timeOurs({ texts, rows }: Workload): Promise<Timings> {
  const parseAll = (): Problem[] => texts.map((text) => parseBddl(text));
  const evaluateAll = (problems: Problem[]): number =>
    rows.filter(({ problem, facts }) => evaluateGoal(problems[problem] as Problem, facts).satisfied).length;
  const parseMs = await medianMs(parseAll, REPEATS);
  const problems = parseAll();
  // A copy is a problem that has not been compiled yet.
  const firstMs = await medianMs(() => evaluateAll(problems.map((problem) => ({ ...problem }))), REPEATS);
  return { parseMs, firstMs, repeatMs: await medianMs(() => evaluateAll(problems), REPEATS) };
}

function timePeer(workload: Workload): Timings {
  const atoms = workload.texts.flatMap((text) => predicatesOf(parseBddl(text).goal));
  const arities = Object.fromEntries(atoms.map(({ predicate, args }) => [predicate, args.length]));
  return runPeer('bddl', PEER, { ...workload, arities, runs: RUNS });
}

function compare(feature: string, size: string, oursMs: number, peerMs: number, wantedRatio: number): Row[] {
  const ratio = peerMs / oursMs;
  const target = `at least ${wantedRatio}`;
  return [
    { feature, size, value: oursMs, unit: 'ms' },
    { feature: `${feature}, ${PEER}`, size, value: peerMs, unit: 'ms' },
    { feature: `${feature}, speed-up`, size, value: ratio, unit: 'times', target, met: ratio >= wantedRatio },
  ];
}

async function compareOnCorpus(): Promise<Row[]> {
  if (!existsSync(CORPUS)) {
    console.error(`The comparison with ${PEER} is left out: there are no activities in ${CORPUS}.`);
    return [];
  }
  const workload = readWorkload();
  const ours = await timeOurs(workload);
  const peer = timePeer(workload);
  const states = count(workload.rows.length, 'states');
  return [
    ...compare('Parse', count(workload.texts.length, 'activities'), ours.parseMs, peer.parseMs, 1),
    ...compare('Compile and evaluate goals', states, ours.firstMs, peer.firstMs, 10),
    ...compare('Evaluate compiled goals', states, ours.repeatMs, peer.repeatMs, 10),
  ];
}

const namesOf = (type: string, size: number): string[] => Array.from({ length: size }, (_, at) => `${type}_${at}`);

function problemText(size: number, goal: string): string {
  const objects = ['cup', 'plate'].map((type) => `${namesOf(type, size).join(' ')} - ${type}`).join('\n');
  return `(define (problem generated) (:objects ${objects}) (:goal ${goal}))`;
}

async function timeLongFile(size: number): Promise<Row> {
  const atoms = Array.from({ length: size }, (_, at) => `(ontop cup_${at} plate_${at})`);
  const text = problemText(size, `(and ${atoms.join('\n')})`);
  const value = await medianMs(() => parseBddl(text), REPEATS);
  return { feature: 'Parse a generated file', size: count(size, 'conditions'), value, unit: 'ms' };
}

/** Cup i suits the first `size - i` plates, so the only matching is the opposite of the greedy one. */
async function timePairs(size: number): Promise<Row> {
  const problem = parseBddl(problemText(size, '(forpairs (?c - cup) (?p - plate) (ontop ?c ?p))'));
  const facts = namesOf('cup', size).flatMap((cup, at) => namesOf('plate', size - at).map((to) => ['ontop', cup, to]));
  const value = await medianMs(() => evaluateGoal({ ...problem }, facts));
  return { feature: 'Compile and evaluate forpairs', size: `${size} by ${size} objects`, value, unit: 'ms' };
}

export default async function benchmark(): Promise<Row[]> {
  const rows = await compareOnCorpus();
  for (const size of [100, 1000, 10_000]) rows.push(await timeLongFile(size));
  for (const size of [12, 120]) rows.push(await timePairs(size));
  return rows;
}
