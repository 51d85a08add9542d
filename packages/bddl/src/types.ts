/** Lines and columns count from 1. A tab is one column. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** `(?cup - cup.n.01)` */
export interface Binding {
  /** With its `?`. */
  readonly variable: string;
  readonly type: string;
}

/** `(ontop ?cup table_1)` */
export interface Atom extends Position {
  readonly kind: 'atom';
  readonly predicate: string;
  /** A quantifier's variable starts with `?`. An object never does, however the file wrote it. */
  readonly args: readonly string[];
}

export interface Junction extends Position {
  readonly kind: 'and' | 'or';
  readonly operands: readonly Condition[];
}

export interface Negation extends Position {
  readonly kind: 'not';
  readonly operand: Condition;
}

export interface Implication extends Position {
  readonly kind: 'imply';
  readonly premise: Condition;
  readonly conclusion: Condition;
}

export interface Quantifier extends Position {
  readonly kind: 'forall' | 'exists';
  readonly binding: Binding;
  readonly body: Condition;
}

/** The body holds for exactly `count` objects. */
export interface CountQuantifier extends Position {
  readonly kind: 'forn';
  readonly count: number;
  readonly binding: Binding;
  readonly body: Condition;
}

/** Every object of the less numerous type has a partner of its own for which the body holds. */
export interface PairQuantifier extends Position {
  readonly kind: 'forpairs';
  readonly bindings: readonly [Binding, Binding];
  readonly body: Condition;
}

/** The body holds for at least `count` pairs that share no object on either side. */
export interface CountPairQuantifier extends Position {
  readonly kind: 'fornpairs';
  readonly count: number;
  readonly bindings: readonly [Binding, Binding];
  readonly body: Condition;
}

export type Condition =
  Atom | Junction | Negation | Implication | Quantifier | CountQuantifier | PairQuantifier | CountPairQuantifier;

/** One statement of `:init`. */
export interface Literal extends Position {
  readonly predicate: string;
  readonly args: readonly string[];
  readonly negated: boolean;
}

export type ObjectsByType = Readonly<Record<string, readonly string[]>>;

/** A parsed file, as plain JSON. Every name but the problem's own is in lower case. */
export interface Problem {
  readonly name: string;
  readonly domain: string | null;
  readonly objectsByType: ObjectsByType;
  /** In the file's order, repeats included. */
  readonly init: readonly Literal[];
  readonly goal: Condition;
}

/** `[predicate, ...arguments]` */
export type Fact = readonly string[];

export interface Verdict {
  satisfied: boolean;
  /** One answer for each operand of the goal's outer `and`; a single one if the goal is anything else. */
  conjuncts: boolean[];
}

/** Says whether one ground atom is true. `args` is shared between calls and must not be changed. */
export type Holds = (predicate: string, args: readonly string[]) => boolean;
