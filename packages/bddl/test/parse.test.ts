import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import peggy from 'peggy';
import { expect, test } from 'vitest';
import {
  BDDL_LIMITS,
  BddlError,
  evaluateGoal,
  formatCondition,
  initialFacts,
  parseBddl,
  parseCondition,
  predicatesOf,
} from '../src/index.ts';

const TEA = `(define (problem tea-0) ; a comment (with a parenthesis
  (:domain home)
  (:objects
    cup_1 cup_2 - cup.n.01
    tray_1 - half__tea-tray.n.01
    cup_3 cup_1 - cup.n.01
  )
  (:init (inroom tray_1 kitchen) (not (hot cup_1)) (hot cup_2) (hot cup_2))
  (:goal
    (and (forall (?c - cup.n.01) (ontop ?c ?tray_1))
         (forn (2) (?c - cup.n.01) (hot ?c)))
  )
)`;

function errorOf(read) {
  try {
    read();
  } catch (error) {
    expect(error).toBeInstanceOf(BddlError);
    return error;
  }
  throw new Error('It was accepted.');
}

test('a problem is plain JSON with positions', () => {
  const problem = parseBddl(TEA);
  expect(JSON.parse(JSON.stringify(problem))).toStrictEqual(problem);
  expect(problem).toMatchObject({ name: 'tea-0', domain: 'home' });
  expect(problem.objectsByType).toEqual({ 'cup.n.01': ['cup_1', 'cup_2', 'cup_3'], 'half__tea-tray.n.01': ['tray_1'] });
  expect(problem.init[1]).toEqual({ predicate: 'hot', args: ['cup_1'], negated: true, line: 8, column: 34 });
  expect(initialFacts(problem).map((fact) => fact.join(' '))).toEqual([
    'inroom tray_1 kitchen',
    'hot cup_2',
    'hot cup_2',
  ]);
  expect(predicatesOf(problem.goal)).toEqual([
    { kind: 'atom', predicate: 'ontop', args: ['?c', 'tray_1'], line: 10, column: 34 },
    { kind: 'atom', predicate: 'hot', args: ['?c'], line: 11, column: 36 },
  ]);
});

const withoutPlaces = (problem) =>
  JSON.stringify(problem, (key, value) => (/^(line|column|name)$/.test(key) ? 0 : value));

test.each([
  ['a BOM and CRLF', `\uFEFF${TEA.replaceAll('\n', '\r\n')}`],
  ['CR alone', TEA.replaceAll('\n', '\r')],
  ['tabs', TEA.replaceAll(' ', '\t')],
  ['no-break spaces', TEA.replaceAll(' ', '\u00A0')],
  ['blank lines and a last comment', `\n\n${TEA.replaceAll('\n', '\n \n')}\n; end`],
  ['capitals', TEA.toUpperCase()],
  ['requirements', TEA.replace('(:objects', '(:requirements :strips :adl) (:objects')],
])('a file with %s gives the same problem', (_, text) => {
  expect(withoutPlaces(parseBddl(text))).toBe(withoutPlaces(parseBddl(TEA)));
});

test('sections come in any order, and names may be those of built-in properties', () => {
  const text = '(define (problem p) (:goal (forall (?x - __proto__) (order ?x))) (:objects constructor - __proto__))';
  expect(evaluateGoal(parseBddl(text), [['order', 'constructor']]).satisfied).toBe(true);
  expect(evaluateGoal(parseBddl(text), []).satisfied).toBe(false);
});

test.each([
  ['?tray_1', '?trey_1', 10, 44, /"\?trey_1" is not a declared object.* nearest is "tray_1"/],
  ['(hot ?c)', '(hot ?d)', 11, 41, /nearest is "\?c"/],
  ['(hot cup_1)', '(hot cup1)', 8, 44, /nearest is "cup_1"/],
  ['(?c - cup.n.01) (ontop', '(?c - cup.n.1) (ontop', 10, 24, /type "cup.n.1".* nearest is "cup.n.01"/],
  ['(forall', '(forevery', 10, 11, /"forevery" is not a connective/],
  ['(forall', '(foral', 10, 11, /nearest is "forall"/],
  [':init', ':inti', 8, 4, /nearest is ":init"/],
  ['(hot ?c)))', '(hot ?c))) (hot cup_1)', 11, 47, /one condition/],
  ['(hot ?c)', '(hot ?c $)', 11, 44, /Unexpected "\$"/],
  ['(hot ?c)', '(hot \u001B?c)', 11, 41, /Unexpected "\\u\{1b\}"/],
  ['(hot ?c)', '(hot ?c tray_1)', 11, 36, /2 argument.* 1 on line 8/],
  ['(2)', '2', 11, 16, /such as \(2\)/],
  ['(?c - cup.n.01) (hot', '(?c cup.n.01) (hot', 11, 24, /"-" and a type/],
  ['kitchen)', 'kitchen', 8, 33, /"\)" missing/],
  ['(not (hot cup_1))', '(or (hot cup_1))', 8, 34, /only facts/],
  ['cup_3 cup_1', 'cup_3 tray_1', 6, 11, /already declared with the type "half__tea-tray.n.01"/],
  ['(:domain home)', '(:init)', 8, 3, /already a :init section, on line 2/],
  [/\)$/, '', 1, 1, /never closed/],
  [/\)$/, '))', 13, 2, /end of the text/],
  [/\(:goal.*/s, ')', 1, 1, /no \(:goal/],
  [/.*/s, '', 1, 1, /ends too soon/],
  [/./gs, '$&\0', 1, 2, /UTF-16/],
])('%s changed to %j is refused at %i:%i', (from, to, line, column, reason) => {
  const error = errorOf(() =>
    parseBddl(`\uFEFF${TEA.replace(from, to).replaceAll('\n', '\r\n')}`, { file: 'tea.bddl' }),
  );
  expect(error).toMatchObject({ file: 'tea.bddl', line, column, reason: expect.stringMatching(reason) });
  expect(error.message).toBe(`tea.bddl:${line}:${column}: ${error.reason}`);
});

test('a bare condition is placed in its file, and spelled as its objects are', () => {
  const options = { objectsByType: { Cargo: ['Box_A'] }, file: 'task.yaml', line: 7, column: 12 };
  const condition = parseCondition('(EXISTS (?c - cargo) (nextto ?C box_a))', options);
  expect(formatCondition(condition)).toBe('(exists (?c - Cargo) (nextto ?c Box_A))');
  expect(errorOf(() => parseCondition('(open box_b)', options))).toMatchObject({
    line: 7,
    column: 18,
    suggestion: 'Box_A',
  });
  expect(errorOf(() => parseCondition('(open\n box_b)', options))).toMatchObject({ line: 8, column: 2 });
  options.objectsByType.Cargo.push('box_b');
  expect(parseCondition('(open box_b)', options).args).toEqual(['box_b']);
});

test('input past a limit is refused', () => {
  const options = { objectsByType: { t: ['a', 'b', 'c'] } };
  const nest = (opening, depth) => () => parseCondition(`${opening.repeat(depth)}(p a)${')'.repeat(depth)}`, options);
  expect(nest('(not ', BDDL_LIMITS.nesting - 1)().kind).toBe('not');
  expect(errorOf(nest('(not ', 100_000)).reason).toMatch(/nested more than 100/);
  expect(errorOf(nest('(forall (?x - t) ', 40)).reason).toMatch(/Nest fewer quantifiers/);
  expect(errorOf(() => parseBddl(' '.repeat(BDDL_LIMITS.characters + 1))).reason).toMatch(/limit/);
});

test('a damaged file parses, or is refused at a place inside it', () => {
  const insertion = fc.oneof(
    fc.constantFrom('', '(', ')', ' - ', '?', ';', '\n', '(not ', '(forpairs '),
    fc.string({ unit: 'binary' }),
  );
  const edit = fc.tuple(fc.noBias(fc.nat(TEA.length)), fc.nat(12), insertion);
  const outcomes = new Set();
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    const text = edits.reduce((before, [at, cut, put]) => before.slice(0, at) + put + before.slice(at + cut), TEA);
    try {
      evaluateGoal(parseBddl(text), []);
      outcomes.add('parsed');
    } catch (error) {
      outcomes.add('refused');
      expect(error).toBeInstanceOf(BddlError);
      expect(error.column).toBeLessThanOrEqual(text.split(/\r\n?|\n/)[error.line - 1].length + 1);
      expect(error.message).not.toMatch(/\p{C}/u);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(outcomes.size).toBe(2);
});

test('the committed parser is the one that the grammar generates', () => {
  const read = (name) => readFileSync(new URL(`../src/${name}`, import.meta.url), 'utf8');
  const options = { output: 'source', format: 'es', allowedStartRules: ['Problem', 'BareCondition'] };
  expect(read('grammar.generated.js').trim() === peggy.generate(read('grammar.peggy'), options).trim()).toBe(true);
});

test('a wildcard adds no object, unless its type has no other', () => {
  const text = (goal) => `(define (problem p) (:objects cup_1 - cup shelf_1 shelf_* - shelf sink_* - sink)
    (:init (inroom shelf_1 hall) (inroom shelf_* hall) (inroom SINK_* hall)) (:goal ${goal}))`;
  const problem = parseBddl(text('(forall (?s - shelf) (open ?s))'));
  expect(problem.objectsByType).toEqual({ cup: ['cup_1'], shelf: ['shelf_1'], sink: ['sink_1'] });
  expect(initialFacts(problem).map(([, name]) => name)).toEqual(['shelf_1', 'sink_1']);
  expect(evaluateGoal(problem, [['open', 'shelf_1']]).satisfied).toBe(true);
  expect(errorOf(() => parseBddl(text('(open ?shelf_*)'))).reason).toContain('Use forall or exists');
  expect(errorOf(() => parseBddl(text('(open she*lf)'))).reason).toContain('"*"');
});
