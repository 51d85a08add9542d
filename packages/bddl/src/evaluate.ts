import { ground, type Test } from './compile.ts';
import { conjunctsOf } from './conditions.ts';
import { foldName } from './resolver.ts';
import type { Fact, Problem, Verdict } from './types.ts';

/** A trie of the goal's ground atoms, by predicate and then by each argument. */
interface AtomNode {
  next: Map<string, AtomNode> | undefined;
  /** The latest evaluation in which this was among the facts. Marking spares each evaluation a set of its own. */
  seenIn: number;
}

interface CompiledGoal {
  atoms: AtomNode;
  conjuncts: Test<number>[];
}

const compiledGoals = new WeakMap<Problem, CompiledGoal>();
let evaluationCount = 0;

function addStep(node: AtomNode, name: string): AtomNode {
  node.next ??= new Map();
  let next = node.next.get(name);
  if (!next) {
    next = { next: undefined, seenIn: 0 };
    node.next.set(name, next);
  }
  return next;
}

function compileGoal(problem: Problem): CompiledGoal {
  const atoms: AtomNode = { next: undefined, seenIn: 0 };
  const conjuncts = conjunctsOf(problem.goal).map((conjunct) =>
    ground<number>(conjunct, problem.objectsByType, (predicate, args) => {
      const node = args.reduce(addStep, addStep(atoms, predicate));
      return (evaluation) => node.seenIn === evaluation;
    }),
  );
  const goal = { atoms, conjuncts };
  compiledGoals.set(problem, goal);
  return goal;
}

function mark(atoms: AtomNode, fact: Fact, evaluation: number): void {
  if (!Array.isArray(fact)) {
    throw new TypeError(`A fact is a list such as ["ontop", "cup_1", "table_1"], not ${JSON.stringify(fact)}.`);
  }
  let node: AtomNode | undefined = atoms;
  for (let index = 0; node && index < fact.length; index++) {
    const name = fact[index];
    node = node.next?.get(name) ?? node.next?.get(foldName(String(name)));
  }
  if (node) node.seenIn = evaluation;
}

/**
 * Judges a problem's goal in a closed world: whatever is not among `facts` is false. The goal is compiled on first
 * use, so to judge another goal pass another object, such as `{ ...problem, goal }`.
 */
export function evaluateGoal(problem: Problem, facts: readonly Fact[]): Verdict {
  const goal = compiledGoals.get(problem) ?? compileGoal(problem);
  const evaluation = ++evaluationCount;
  for (const fact of facts) mark(goal.atoms, fact, evaluation);
  const conjuncts = goal.conjuncts.map((test) => test(evaluation));
  return { satisfied: !conjuncts.includes(false), conjuncts };
}

/** The facts that `:init` states to be true. */
export function initialFacts(problem: Problem): Fact[] {
  return problem.init.filter(({ negated }) => !negated).map(({ predicate, args }) => [predicate, ...args]);
}
