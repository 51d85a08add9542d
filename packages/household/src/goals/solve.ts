import { type Binding, type Condition, type ObjectsByType, substitute } from '@teamgraph/bddl';
import type { House } from '../model/house.ts';
import { formatLiteral, isMet, type Literal, type Predicate } from '../model/predicates.ts';
import type { Entity, View } from '../model/state.ts';
import { arrange, type Move } from './arrange.ts';

/** How many literals the search may check, over all the arrangements that it tries. */
const MAX_CHECKED_LITERALS = 1_000_000;

/** The names that conditions use. */
export interface Vocabulary {
  readonly objectsByType: ObjectsByType;
  readonly entities: ReadonlyMap<string, Entity>;
}

/** Part of a goal: a literal, or a choice among ways, each of which is all of its parts. */
type Need = Literal | (() => Need[][]);

export function casesOf({ objectsByType }: Vocabulary, { variable, type }: Binding, body: Condition): Condition[] {
  return (objectsByType[type] ?? []).map((name) => substitute(body, variable, name));
}

class Needs {
  readonly #vocabulary: Vocabulary;
  readonly #view: View;

  constructor(vocabulary: Vocabulary, view: View) {
    this.#vocabulary = vocabulary;
    this.#view = view;
  }

  /** What makes the condition true, or false if it is not wanted. */
  of(condition: Condition, isWanted: boolean): Need[] {
    switch (condition.kind) {
      case 'atom': {
        const [subject, other = subject] = condition.args.map((name) => this.#vocabulary.entities.get(name));
        return [{ predicate: condition.predicate as Predicate, subject, other, isWanted } as Literal];
      }
      case 'not':
        return this.of(condition.operand, !isWanted);
      case 'imply': {
        const parts = [this.of(condition.premise, !isWanted), this.of(condition.conclusion, isWanted)];
        return isWanted ? this.#any(parts) : parts.flat();
      }
      case 'and':
      case 'or':
      case 'forall':
      case 'exists': {
        const cases =
          'operands' in condition ? condition.operands : casesOf(this.#vocabulary, condition.binding, condition.body);
        const parts = cases.map((operand) => this.of(operand, isWanted));
        return (condition.kind === 'and' || condition.kind === 'forall') === isWanted ? parts.flat() : this.#any(parts);
      }
      case 'forn': {
        const cases = casesOf(this.#vocabulary, condition.binding, condition.body)
          .map((body) => ({ yes: this.of(body, true), no: this.of(body, false) }))
          .sort((a, b) => this.#effort(a.yes) - this.#effort(b.yes));
        if (isWanted) return exactly(condition.count, cases);
        const counts = [...cases.keys(), cases.length].filter((count) => count !== condition.count);
        return [() => counts.map((count) => exactly(count, cases))];
      }
      default: {
        const [left, right] = condition.bindings;
        const { objectsByType } = this.#vocabulary;
        const partners = objectsByType[right.type] ?? [];
        const grid = (objectsByType[left.type] ?? []).map((name) => {
          const cases = casesOf(this.#vocabulary, right, substitute(condition.body, left.variable, name));
          return cases.map((body, column) => (partners[column] === name ? undefined : this.of(body, isWanted)));
        });
        if (!isWanted) return grid.flatMap((row) => row.flatMap((cell) => cell ?? []));
        const size = condition.kind === 'fornpairs' ? condition.count : Math.min(grid.length, partners.length);
        return this.#pairs(size, grid, []);
      }
    }
  }

  /** Roughly how much is still to be done. */
  #effort(needs: readonly Need[]): number {
    return needs.filter((need) => typeof need === 'function' || !isMet(this.#view, need)).length;
  }

  #any(ways: Need[][]): Need[] {
    return [() => ways.toSorted((a, b) => this.#effort(a) - this.#effort(b))];
  }

  #pairs(size: number, [row, ...rows]: (Need[] | undefined)[][], taken: readonly number[]): Need[] {
    if (size === 0) return [];
    const choose = (): Need[][] => {
      const ways = (row ?? [])
        .flatMap((cell, column) => (cell && !taken.includes(column) ? [{ cell, column }] : []))
        .sort((a, b) => this.#effort(a.cell) - this.#effort(b.cell))
        .map(({ cell, column }) => [...cell, ...this.#pairs(size - 1, rows, [...taken, column])]);
      return rows.length >= size ? [...ways, this.#pairs(size, rows, taken)] : ways;
    };
    return [choose];
  }
}

function exactly(count: number, cases: readonly { yes: Need[]; no: Need[] }[]): Need[] {
  if (count === 0) return cases.flatMap(({ no }) => no);
  const choose = (): Need[][] => {
    const [first, ...rest] = cases;
    if (!first || count > cases.length) return [];
    return [
      [...first.yes, ...exactly(count - 1, rest)],
      [...first.no, ...exactly(count, rest)],
    ];
  };
  return [choose];
}

/** The literals that come of taking the first way at every choice, which is nearly always good enough. */
function firstChoices(needs: readonly Need[]): Literal[] | undefined {
  const literals: Literal[] = [];
  const open = [...needs];
  for (const need of open) {
    const way = typeof need === 'function' ? need()[0] : [];
    if (!way) return undefined;
    if (typeof need !== 'function') literals.push(need);
    for (const part of way) open.push(part);
  }
  return literals;
}

/**
 * Chooses one way to meet the conditions from `start`, trying first what is least work, and gives its moves; or says
 * why it found none.
 */
export function solve(house: House, vocabulary: Vocabulary, start: View, goals: readonly Condition[]): Move[] | string {
  const needs = new Needs(vocabulary, start);
  const open = goals.flatMap((goal) => needs.of(goal, true));
  const guess = firstChoices(open);
  const guessed = guess && arrange(house, start, guess);
  if (Array.isArray(guessed)) return guessed;
  const stack = [{ settled: [] as Literal[], open }];
  let obstacle: Literal | undefined;
  let checked = 0;
  for (let top = stack.pop(); top; top = stack.pop()) {
    const literals = [...top.settled, ...top.open.filter((need) => typeof need !== 'function')];
    checked += literals.length + top.open.length;
    if (checked > MAX_CHECKED_LITERALS)
      return 'no way was found within the limit of the search; its parts may contradict each other';
    const moves = arrange(house, start, literals);
    if (!Array.isArray(moves)) {
      obstacle ??= moves;
      continue;
    }
    const [choice, ...choices] = top.open.filter((need) => typeof need === 'function');
    if (!choice) return moves;
    for (const way of choice().reverse()) stack.push({ settled: literals, open: [...way, ...choices] });
  }
  if (!obstacle) return 'there are too few objects for it';
  const { predicate, subject, other } = obstacle;
  const mayMove = [subject, ...(predicate === 'nextto' || predicate === 'touching' ? [other] : [])];
  let reason = 'together with the rest of it';
  if (predicate === 'open' || predicate === 'toggled_on') {
    const hasTrait = predicate === 'open' ? subject.opens : subject.switches;
    if (!hasTrait) reason = `as ${subject.id} has no ${predicate === 'open' ? 'door' : 'switch'}`;
  } else if (mayMove.every(({ kind }) => kind !== 'object')) reason = `as ${subject.id} is fixed in place`;
  return `${formatLiteral(obstacle)} cannot be made to hold, ${reason}`;
}
