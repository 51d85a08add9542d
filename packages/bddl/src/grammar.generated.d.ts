import type { ConditionSyntax, ProblemSyntax, SyntaxOptions } from './syntax.ts';

export function parse(text: string, options: SyntaxOptions & { startRule: 'Problem' }): ProblemSyntax;
export function parse(text: string, options: SyntaxOptions & { startRule: 'BareCondition' }): ConditionSyntax;
