import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  compileCondition,
  evaluateGoal,
  formatCondition,
  parseBddl,
  parseCondition,
  substitute,
} from '../src/index.ts';

const OBJECTS = { cup: ['c1', 'c2', 'c3'], plate: ['p1', 'p2'] };
const problemOf = (goal, objects = OBJECTS) => {
  const declarations = Object.entries(objects).map(([type, names]) => `${names.join(' ')} - ${type}`);
  return parseBddl(`(define (problem p) (:objects ${declarations.join(' ')}) (:goal ${goal}))`);
};
const factsOf = (text) => text.split(', ').map((fact) => fact.split(' '));

test.each([
  ['(or (hot c1) (hot c2))', 'hot c2', true],
  ['(exists (?c - cup) (hot ?c))', 'hot c2', true],
  ['(forall (?c - cup) (hot ?c))', 'hot c1, hot c2', false],
  ['(imply (hot c1) (hot c2))', 'hot c3', true],
  ['(imply (hot c1) (hot c2))', 'hot c1', false],
  ['(forn (2) (?c - cup) (hot ?c))', 'hot c1, hot c3, hot c3', true],
  ['(forn (2) (?c - cup) (hot ?c))', 'hot c1, hot c2, hot c3', false],
  ['(forpairs (?c - cup) (?p - plate) (on ?c ?p))', 'on c1 p1, on c1 p2, on c2 p1', true],
  ['(forpairs (?c - cup) (?p - plate) (on ?c ?p))', 'on c1 p1, on c1 p2', false],
  ['(forpairs (?a - plate) (?b - plate) (on ?a ?b))', 'on p1 p1, on p2 p2', false],
  ['(forpairs (?a - plate) (?b - plate) (on ?a ?b))', 'on p1 p2, on p2 p1', true],
  ['(fornpairs (1) (?c - cup) (?p - plate) (on ?c ?p))', 'on c1 p1, on c2 p2', true],
  ['(fornpairs (3) (?c - cup) (?p - plate) (on ?c ?p))', 'on c1 p1, on c2 p2, on c3 p2', false],
  ['(on c1 p1)', 'ON ?C1 P1', true],
  ['(on c1 p1)', 'on c1, on c1 p1 p2, on p1 c1', false],
])('%s given %s is %s', (goal, facts, satisfied) => {
  expect(evaluateGoal(problemOf(goal), factsOf(facts))).toEqual({ satisfied, conjuncts: [satisfied] });
});

test('each operand of the outer and has its answer, and no fact outlives its evaluation', () => {
  const problem = problemOf('(and (hot c1) (and (hot c2) (not (hot c3))))');
  expect(evaluateGoal(problem, factsOf('hot c1'))).toEqual({ satisfied: false, conjuncts: [true, false] });
  expect(evaluateGoal(problem, factsOf('hot c2'))).toEqual({ satisfied: false, conjuncts: [false, true] });
  expect(() => evaluateGoal(problem, ['hot', 'c1'])).toThrow(/A fact is a list/);
});

test.each([12, 200])('forpairs over %i by as many finds the one matching, or that there is none', (size) => {
  const names = (prefix, length) => Array.from({ length }, (_, index) => prefix + index);
  const problem = problemOf('(forpairs (?c - cup) (?p - plate) (on ?c ?p))', {
    cup: names('c', size),
    plate: names('p', size),
  });
  const stairs = (least) =>
    names('c', size).flatMap((cup, index) => names('p', Math.max(least, size - index)).map((to) => ['on', cup, to]));
  expect(evaluateGoal(problem, stairs(1)).satisfied).toBe(true);
  // Every cup and plate has some partner here, but the last two cups want the same plate.
  const crowded = stairs(1).filter(([, cup, plate]) => cup !== `c${size - 2}` || plate === 'p0');
  expect(evaluateGoal(problem, crowded).satisfied).toBe(false);
});

/** The definitions as they read, trying every assignment. */
function naive(condition, holds) {
  const is = (inner) => naive(inner, holds);
  const { kind, binding, body, count } = condition;
  const cases = binding && OBJECTS[binding.type].map((object) => is(substitute(body, binding.variable, object)));
  if (kind === 'atom') return holds(condition.predicate, condition.args);
  if (kind === 'and') return condition.operands.every(is);
  if (kind === 'or') return condition.operands.some(is);
  if (kind === 'not') return !is(condition.operand);
  if (kind === 'imply') return !is(condition.premise) || is(condition.conclusion);
  if (cases)
    return (
      { forall: !cases.includes(false), exists: cases.includes(true) }[kind] ?? cases.filter(Boolean).length === count
    );
  const [left, right] = condition.bindings;
  const suits = (a, b) => a !== b && is(substitute(substitute(body, left.variable, a), right.variable, b));
  const most = ([a, ...rest], free) => {
    if (!a) return 0;
    const taking = free.filter((b) => suits(a, b)).map((b) => 1 + most(rest, free.toSpliced(free.indexOf(b), 1)));
    return Math.max(most(rest, free), ...taking);
  };
  const [rows, columns] = [OBJECTS[left.type], OBJECTS[right.type]];
  return most(rows, columns) >= (count ?? Math.min(rows.length, columns.length));
}

const NAMES = Object.values(OBJECTS).flat();

function conditionText(depth, variables) {
  const term = fc.constantFrom(...variables, ...variables, ...NAMES);
  const joined = (...parts) => fc.tuple(...parts).map((texts) => `(${texts.join(' ')})`);
  const word = fc.constantFrom;
  const atom = fc.oneof(joined(word('hot'), term), joined(word('on'), term, term));
  if (depth === 0) return atom;
  const inner = (...bound) => conditionText(depth - 1, [...new Set([...variables, ...bound])]);
  const binding = (variable) => word(`(${variable} - cup)`, `(${variable} - plate)`);
  return fc.oneof(
    joined(word('and', 'or', 'imply'), inner(), inner()),
    joined(word('not'), inner()),
    joined(word('forall', 'exists', 'forn (0)', 'forn (2)'), binding('?x'), inner('?x')),
    joined(word('forpairs', 'fornpairs (1)', 'fornpairs (2)'), binding('?x'), binding('?y'), inner('?x', '?y')),
  );
}

test('generated conditions are written back as read, and judged as their definitions say', () => {
  const everyFact = NAMES.flatMap((a) => [['hot', a], ...NAMES.map((b) => ['on', a, b])]);
  const texts = fc.oneof(...[1, 2, 3].map((depth) => conditionText(depth, [])));
  const property = fc.property(texts, fc.shuffledSubarray(everyFact), (text, facts) => {
    const known = new Set(facts.map(String));
    const holds = (predicate, args) => known.has(String([predicate, ...args]));
    const condition = parseCondition(text, { objectsByType: OBJECTS });
    const expected = naive(condition, holds);
    expect(formatCondition(condition)).toBe(text);
    expect(compileCondition(condition, OBJECTS)(holds)).toBe(expected);
    expect(evaluateGoal(problemOf(text), facts).satisfied).toBe(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});
