/** The tree that the grammar makes: names as written and not yet looked up, each with its offset `at`. */

export interface Name {
  text: string;
  at: number;
}

export interface BindingSyntax {
  variable: Name;
  type: Name;
}

export type AtomSyntax = { kind: 'atom'; at: number; predicate: string; args: Name[] };

export type ConditionSyntax =
  | AtomSyntax
  | ({ at: number } & (
      | { kind: 'and' | 'or'; operands: ConditionSyntax[] }
      | { kind: 'not'; operand: ConditionSyntax }
      | { kind: 'imply'; premise: ConditionSyntax; conclusion: ConditionSyntax }
      | { kind: 'forall' | 'exists'; binding: BindingSyntax; body: ConditionSyntax }
      | { kind: 'forn'; count: number; binding: BindingSyntax; body: ConditionSyntax }
      | { kind: 'forpairs'; left: BindingSyntax; right: BindingSyntax; body: ConditionSyntax }
      | { kind: 'fornpairs'; count: number; left: BindingSyntax; right: BindingSyntax; body: ConditionSyntax }
    ));

export interface ObjectGroup {
  names: Name[];
  type: Name | null;
}

export type Section = { at: number } & (
  | { kind: 'domain'; name: Name }
  | { kind: 'requirements' }
  | { kind: 'objects'; groups: ObjectGroup[] }
  | { kind: 'init'; conditions: ConditionSyntax[] }
  | { kind: 'goal'; condition: ConditionSyntax }
);

export interface ProblemSyntax {
  at: number;
  name: Name;
  sections: Section[];
}

/** How the grammar reports faults. */
export interface SyntaxOptions {
  maxNesting: number;
  /** `keywords`: those that could stand at that place. */
  expected(what: string, at: number, keywords?: string[]): never;
  unclosed(): never;
  tooDeep(at: number): never;
  nestedInAtom(predicate: Name, at: number, connectives: string[]): never;
}
