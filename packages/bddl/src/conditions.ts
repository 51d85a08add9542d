import type { Atom, Binding, Condition } from './types.ts';

function bindingsOf(condition: Condition): readonly Binding[] {
  if ('binding' in condition) return [condition.binding];
  return 'bindings' in condition ? condition.bindings : [];
}

function childrenOf(condition: Condition): readonly Condition[] {
  switch (condition.kind) {
    case 'atom':
      return [];
    case 'and':
    case 'or':
      return condition.operands;
    case 'not':
      return [condition.operand];
    case 'imply':
      return [condition.premise, condition.conclusion];
    default:
      return [condition.body];
  }
}

/** The operands of an outer `and`, or else the condition itself. */
export function conjunctsOf(condition: Condition): readonly Condition[] {
  return condition.kind === 'and' ? condition.operands : [condition];
}

/** Every use of a predicate, in the order written, with its arguments and position. */
export function predicatesOf(condition: Condition): Atom[] {
  return condition.kind === 'atom' ? [condition] : childrenOf(condition).flatMap(predicatesOf);
}

/** BDDL on one line, which `parseCondition` reads back. */
export function formatCondition(condition: Condition): string {
  if (condition.kind === 'atom') return `(${[condition.predicate, ...condition.args].join(' ')})`;
  const count = 'count' in condition ? [`(${condition.count})`] : [];
  const bindings = bindingsOf(condition).map(({ variable, type }) => `(${variable} - ${type})`);
  return `(${[condition.kind, ...count, ...bindings, ...childrenOf(condition).map(formatCondition)].join(' ')})`;
}

/** The condition with `object` wherever `variable` is free: one case of a quantifier's body. */
export function substitute(condition: Condition, variable: string, object: string): Condition {
  const visit = (inner: Condition): Condition => substitute(inner, variable, object);
  switch (condition.kind) {
    case 'atom':
      return { ...condition, args: condition.args.map((arg) => (arg === variable ? object : arg)) };
    case 'and':
    case 'or':
      return { ...condition, operands: condition.operands.map(visit) };
    case 'not':
      return { ...condition, operand: visit(condition.operand) };
    case 'imply':
      return { ...condition, premise: visit(condition.premise), conclusion: visit(condition.conclusion) };
    default: {
      const isShadowed = bindingsOf(condition).some((binding) => binding.variable === variable);
      return isShadowed ? condition : { ...condition, body: visit(condition.body) };
    }
  }
}
