import { hasMatching } from './matching.ts';
import type { Atom, Binding, Condition, CountPairQuantifier, Holds, ObjectsByType, PairQuantifier } from './types.ts';

/** Answers for one state of the world. */
export type Test<World> = (world: World) => boolean;

/** The variables in force, innermost first. */
export type Scope = { variable: string; object: string; outer: Scope } | undefined;

export function lookUp(scope: Scope, arg: string): string {
  for (let inner = scope; inner; inner = inner.outer) if (inner.variable === arg) return inner.object;
  return arg;
}

function all<World>(tests: Test<World>[]): Test<World> {
  if (tests.length === 1) return tests[0] as Test<World>;
  return (world) => {
    for (const test of tests) if (!test(world)) return false;
    return true;
  };
}

function some<World>(tests: Test<World>[]): Test<World> {
  if (tests.length === 1) return tests[0] as Test<World>;
  return (world) => {
    for (const test of tests) if (test(world)) return true;
    return false;
  };
}

function exactly<World>(count: number, tests: Test<World>[]): Test<World> {
  return (world) => {
    let met = 0;
    for (const test of tests) if (test(world) && ++met > count) return false;
    return met === count;
  };
}

function matched<World>(size: number, grid: Test<World>[][], columnCount: number): Test<World> {
  return (world) => {
    const options: number[][] = [];
    let spareRows = grid.length - size;
    for (const row of grid) {
      const columns: number[] = [];
      for (let column = 0; column < columnCount; column++) if (row[column]?.(world)) columns.push(column);
      if (columns.length > 0) options.push(columns);
      else if (--spareRows < 0) return false;
    }
    return hasMatching(options, columnCount, size);
  };
}

const never = (): boolean => false;

function not<World>(test: Test<World>): Test<World> {
  return (world) => !test(world);
}

/** Writes quantifiers out once, so that a test has no name to look up and no variable to bind. */
export abstract class Grounder<World> {
  readonly #objectsByType: ObjectsByType;

  constructor(objectsByType: ObjectsByType) {
    this.#objectsByType = objectsByType;
  }

  protected abstract atom(atom: Atom, scope: Scope): Test<World>;

  ground(condition: Condition, scope?: Scope): Test<World> {
    switch (condition.kind) {
      case 'atom':
        return this.atom(condition, scope);
      case 'and':
        return all(this.#operands(condition.operands, scope));
      case 'or':
        return some(this.#operands(condition.operands, scope));
      case 'not':
        return not(this.ground(condition.operand, scope));
      case 'imply':
        return some([not(this.ground(condition.premise, scope)), this.ground(condition.conclusion, scope)]);
      case 'forall':
        return all(this.#cases(condition.binding, condition.body, scope));
      case 'exists':
        return some(this.#cases(condition.binding, condition.body, scope));
      case 'forn':
        return exactly(condition.count, this.#cases(condition.binding, condition.body, scope));
      case 'forpairs':
      case 'fornpairs':
        return this.#pairs(condition, scope);
    }
  }

  #objectsOf({ type }: Binding): readonly string[] {
    return (Object.hasOwn(this.#objectsByType, type) && this.#objectsByType[type]) || [];
  }

  #operands(operands: readonly Condition[], scope: Scope): Test<World>[] {
    return operands.map((operand) => this.ground(operand, scope));
  }

  /** The body for each object of the type. It never holds for `except`. */
  #cases(binding: Binding, body: Condition, outer: Scope, except?: string): Test<World>[] {
    const { variable } = binding;
    return this.#objectsOf(binding).map((object) =>
      object === except ? never : this.ground(body, { variable, object, outer }),
    );
  }

  #pairs(condition: PairQuantifier | CountPairQuantifier, outer: Scope): Test<World> {
    const [left, right] = condition.bindings;
    const grid = this.#objectsOf(left).map((object) =>
      this.#cases(right, condition.body, { variable: left.variable, object, outer }, object),
    );
    const columnCount = this.#objectsOf(right).length;
    const size = condition.kind === 'fornpairs' ? condition.count : Math.min(grid.length, columnCount);
    return matched(size, grid, columnCount);
  }
}

function asks(predicate: string, args: readonly string[]): Test<Holds> {
  return (holds) => holds(predicate, args);
}

class HoldsGrounder extends Grounder<Holds> {
  protected atom({ predicate, args }: Atom, scope: Scope): Test<Holds> {
    return asks(predicate, scope ? args.map((arg) => lookUp(scope, arg)) : args);
  }
}

/** Turns a condition into a function that asks `holds` about as few atoms as it needs. */
export function compileCondition(condition: Condition, objectsByType: ObjectsByType): (holds: Holds) => boolean {
  return new HoldsGrounder(objectsByType).ground(condition);
}
