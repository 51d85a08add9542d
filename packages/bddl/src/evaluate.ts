import { Grounder, lookUp, type Scope, type Test } from './compile.ts';
import { conjunctsOf } from './conditions.ts';
import { foldName } from './resolver.ts';
import type { Atom, Fact, Problem, Verdict } from './types.ts';

/** A trie of the goal's ground atoms: by the number of the predicate, then by that of each argument. */
interface AtomNode {
  next: AtomNode[] | undefined;
  /** The latest evaluation in which this was among the facts. Marking spares each evaluation a set of its own. */
  seenIn: number;
}

/** The number of every name that the goal does not use. */
const UNUSED = 0;
const MAX_LEARNED_NAMES = 10_000;

class CompiledGoal extends Grounder<number> {
  readonly #conjuncts: Test<number>[];
  readonly #atoms: AtomNode = { next: undefined, seenIn: 0 };
  /** An object, not a Map: its keys are interned, so a name that is met again is compared by address. */
  readonly #numbers: Record<string, number> = Object.create(null);
  #usedNames = 0;
  #learnedNames = 0;
  #evaluations = 0;

  constructor({ goal, objectsByType }: Problem) {
    super(objectsByType);
    this.#conjuncts = conjunctsOf(goal).map((conjunct) => this.ground(conjunct));
  }

  protected atom({ predicate, args }: Atom, scope: Scope): Test<number> {
    let node = this.#addStep(this.#atoms, predicate);
    for (const arg of args) node = this.#addStep(node, lookUp(scope, arg));
    return isSeen(node);
  }

  evaluate(facts: readonly Fact[]): Verdict {
    const evaluation = ++this.#evaluations;
    // Facts tend to come in runs of one predicate.
    let predicate: string | undefined;
    let predicateNode: AtomNode | undefined;
    for (const fact of facts) {
      if (!Array.isArray(fact)) {
        throw new TypeError(`A fact is a list such as ["ontop", "cup_1", "table_1"], not ${JSON.stringify(fact)}.`);
      }
      if (fact[0] !== predicate) {
        predicate = fact[0];
        predicateNode = this.#step(this.#atoms, fact[0]);
      }
      let node = predicateNode;
      for (let index = 1; node && index < fact.length; index++) node = this.#step(node, fact[index]);
      if (node) node.seenIn = evaluation;
    }
    const conjuncts = this.#conjuncts.map((test) => test(evaluation));
    return { satisfied: !conjuncts.includes(false), conjuncts };
  }

  #step(node: AtomNode, name: string): AtomNode | undefined {
    return node.next?.[this.#numbers[name] ?? this.#learn(name)];
  }

  #addStep(node: AtomNode, name: string): AtomNode {
    let number = this.#numbers[name];
    if (number === undefined) {
      number = ++this.#usedNames;
      this.#numbers[name] = number;
    }
    node.next ??= [];
    const child = node.next[number] ?? { next: undefined, seenIn: 0 };
    node.next[number] = child;
    return child;
  }

  /** Numbers a name that is spelled another way, or that the goal does not use, so that it is folded only once. */
  #learn(name: string): number {
    const number = this.#numbers[foldName(String(name))] ?? UNUSED;
    if (this.#learnedNames++ < MAX_LEARNED_NAMES) this.#numbers[name] = number;
    return number;
  }
}

function isSeen(node: AtomNode): Test<number> {
  return (evaluation) => node.seenIn === evaluation;
}

const compiledGoals = new WeakMap<Problem, CompiledGoal>();

/**
 * Judges a problem's goal in a closed world: whatever is not among `facts` is false. The goal is compiled on first
 * use, so to judge another goal pass another object, such as `{ ...problem, goal }`.
 */
export function evaluateGoal(problem: Problem, facts: readonly Fact[]): Verdict {
  let goal = compiledGoals.get(problem);
  if (!goal) {
    goal = new CompiledGoal(problem);
    compiledGoals.set(problem, goal);
  }
  return goal.evaluate(facts);
}

/** The facts that `:init` states to be true. */
export function initialFacts(problem: Problem): Fact[] {
  return problem.init.filter(({ negated }) => !negated).map(({ predicate, args }) => [predicate, ...args]);
}
