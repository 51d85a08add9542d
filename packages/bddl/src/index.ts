export { compileCondition } from './compile.ts';
export { conjunctsOf, formatCondition, predicatesOf, substitute } from './conditions.ts';
export { BddlError } from './error.ts';
export { evaluateGoal, initialFacts } from './evaluate.ts';
export { BDDL_LIMITS } from './limits.ts';
export { type ConditionOptions, parseBddl, parseCondition } from './parse.ts';
export type * from './types.ts';
