import { hasMatching } from './matching.ts';
import type { Binding, Condition, Holds, ObjectsByType } from './types.ts';

/** Answers for one state of the world. */
export type Test<World> = (world: World) => boolean;
type AtomTest<World> = (predicate: string, args: readonly string[]) => Test<World>;

/** The variables in force, innermost first. */
type Scope = { variable: string; object: string; outer: Scope } | undefined;

function lookUp(scope: Scope, arg: string): string {
  for (let inner = scope; inner; inner = inner.outer) if (inner.variable === arg) return inner.object;
  return arg;
}

function all<World>(tests: Test<World>[]): Test<World> {
  return (world) => {
    for (const test of tests) if (!test(world)) return false;
    return true;
  };
}

function some<World>(tests: Test<World>[]): Test<World> {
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

/** Writes the quantifiers out once, so that a test has no name to look up and no variable to bind. */
export function ground<World>(root: Condition, objectsByType: ObjectsByType, atomTest: AtomTest<World>): Test<World> {
  const objectsOf = ({ type }: Binding): readonly string[] =>
    (Object.hasOwn(objectsByType, type) && objectsByType[type]) || [];

  function each(binding: Binding, body: Condition, outer: Scope): Test<World>[] {
    return objectsOf(binding).map((object) => visit(body, { variable: binding.variable, object, outer }));
  }

  function visit(condition: Condition, scope: Scope): Test<World> {
    switch (condition.kind) {
      case 'atom':
        return atomTest(condition.predicate, scope ? condition.args.map((arg) => lookUp(scope, arg)) : condition.args);
      case 'and':
        return all(condition.operands.map((operand) => visit(operand, scope)));
      case 'or':
        return some(condition.operands.map((operand) => visit(operand, scope)));
      case 'not': {
        const operand = visit(condition.operand, scope);
        return (world) => !operand(world);
      }
      case 'imply': {
        const premise = visit(condition.premise, scope);
        const conclusion = visit(condition.conclusion, scope);
        return (world) => !premise(world) || conclusion(world);
      }
      case 'forall':
        return all(each(condition.binding, condition.body, scope));
      case 'exists':
        return some(each(condition.binding, condition.body, scope));
      case 'forn':
        return exactly(condition.count, each(condition.binding, condition.body, scope));
      case 'forpairs':
      case 'fornpairs': {
        const [left, right] = condition.bindings;
        const partners = objectsOf(right);
        const grid = objectsOf(left).map((object) => {
          const outer = { variable: left.variable, object, outer: scope };
          return partners.map((partner) =>
            partner === object ? never : visit(condition.body, { variable: right.variable, object: partner, outer }),
          );
        });
        const size = condition.kind === 'fornpairs' ? condition.count : Math.min(grid.length, partners.length);
        return matched(size, grid, partners.length);
      }
    }
  }

  return visit(root, undefined);
}

/** Turns a condition into a function that asks `holds` about as few atoms as it needs. */
export function compileCondition(condition: Condition, objectsByType: ObjectsByType): (holds: Holds) => boolean {
  return ground<Holds>(condition, objectsByType, (predicate, args) => (holds) => holds(predicate, args));
}
