import { type Binding, type Condition, type ObjectsByType, substitute } from '@teamgraph/bddl';
import type { House } from '../model/house.ts';
import { formatLiteral, isMet, type Literal, type Predicate } from '../model/predicates.ts';
import type { Entity, View } from '../model/state.ts';
import { arrange, type Move } from './arrange.ts';
import { type Budget, repair } from './repair.ts';

/** How many literals the search may check, over all the arrangements that it tries. */
const MAX_CHECKED_LITERALS = 1_000_000;
/** How many arrangements it may try for one set of literals that the rules of thumb cannot meet. */
const MAX_REPAIR_ATTEMPTS = 10_000;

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

/** A depth-first search over the choices. `movesFor` judges the literals that are settled so far. */
function chooseWays(
  needs: readonly Need[],
  budget: Budget,
  movesFor: (literals: readonly Literal[]) => Move[] | undefined,
): Move[] | undefined {
  const stack = [{ settled: [] as Literal[], open: needs }];
  for (let top = stack.pop(); top && budget.literals > 0; top = stack.pop()) {
    const literals = [...top.settled, ...top.open.filter((need) => typeof need !== 'function')];
    budget.literals -= literals.length + top.open.length;
    const moves = movesFor(literals);
    if (!moves) continue;
    const [choice, ...choices] = top.open.filter((need) => typeof need === 'function');
    if (!choice) return moves;
    for (const way of choice().reverse()) stack.push({ settled: literals, open: [...way, ...choices] });
  }
  return undefined;
}

/**
 * Chooses one way to meet the conditions from `start`, trying first what is least work, and gives its moves; or says
 * why it found none.
 */
export function solve(house: House, vocabulary: Vocabulary, start: View, goals: readonly Condition[]): Move[] | string {
  const reader = new Needs(vocabulary, start);
  const needs = goals.flatMap((goal) => reader.of(goal, true));
  const guess = firstChoices(needs);
  const guessed = guess && arrange(house, start, guess);
  if (guessed?.unmet.length === 0) return guessed.moves;

  let obstacle: Literal | undefined;
  const arranged = (literals: readonly Literal[]): Move[] | undefined => {
    const { moves, unmet } = arrange(house, start, literals);
    obstacle ??= unmet[0];
    return unmet.length === 0 ? moves : undefined;
  };
  const budget = { literals: MAX_CHECKED_LITERALS };
  const repairBudget = { literals: MAX_CHECKED_LITERALS };
  const repaired = (literals: readonly Literal[]): Move[] | undefined => {
    const share = { literals: Math.min(repairBudget.literals, MAX_REPAIR_ATTEMPTS * literals.length) };
    repairBudget.literals -= share.literals;
    const moves = repair(house, start, literals, share);
    repairBudget.literals += share.literals;
    return moves;
  };
  const moves = chooseWays(needs, budget, arranged) ?? chooseWays(needs, repairBudget, repaired);
  if (moves) return moves;
  if (budget.literals <= 0)
    return 'no way was found within the limit of the search; its parts may contradict each other';
  return obstacle ? whyNot(obstacle) : 'there are too few objects for it';
}

function whyNot(obstacle: Literal): string {
  const { predicate, subject, other } = obstacle;
  const mayMove = [subject, ...(predicate === 'nextto' || predicate === 'touching' ? [other] : [])];
  let reason = 'together with the rest of it, as far as a limited search can tell';
  if (predicate === 'open' || predicate === 'toggled_on') {
    const hasTrait = predicate === 'open' ? subject.opens : subject.switches;
    if (!hasTrait) reason = `as ${subject.id} has no ${predicate === 'open' ? 'door' : 'switch'}`;
  } else if (mayMove.every(({ kind }) => kind !== 'object')) reason = `as ${subject.id} is fixed in place`;
  return `${formatLiteral(obstacle)} cannot be made to hold, ${reason}`;
}
