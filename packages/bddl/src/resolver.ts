import { nearest, quote } from './error.ts';
import { BDDL_LIMITS } from './limits.ts';
import type { Source } from './source.ts';
import type { AtomSyntax, BindingSyntax, ConditionSyntax, Name } from './syntax.ts';
import type { Atom, Binding, Condition, Literal, ObjectsByType } from './types.ts';

/** Names match in any letter case, with or without a `?`. */
export function foldName(text: string): string {
  return (text[0] === '?' ? text.slice(1) : text).toLowerCase();
}

export function isWildcard(name: string): boolean {
  return name.endsWith('*');
}

/** Looks up the names in conditions, and checks all that the grammar cannot. */
export class Resolver {
  readonly #source: Source;
  readonly #objectsByType: ObjectsByType;
  /** From a folded name to the declared one. */
  readonly #objects: ReadonlyMap<string, string>;
  readonly #variables: string[] = [];
  readonly #firstUses = new Map<string, Atom>();
  #expandedSize = 0;

  constructor(source: Source, objectsByType: ObjectsByType, objects: ReadonlyMap<string, string>) {
    this.#source = source;
    this.#objectsByType = objectsByType;
    this.#objects = objects;
  }

  literal(syntax: ConditionSyntax): Literal {
    const inner = syntax.kind === 'not' ? syntax.operand : syntax;
    if (inner.kind !== 'atom') {
      return this.#source.fail(
        inner.at,
        `:init holds only facts and negated facts, so "${inner.kind}" cannot stand here.`,
      );
    }
    const { line, column } = this.#source.positionAt(syntax.at);
    const { predicate, args } = this.#atom(inner, line, column);
    return { predicate, args, negated: inner !== syntax, line, column };
  }

  /** `copies`: how many times the enclosing quantifiers repeat this condition. */
  condition(syntax: ConditionSyntax, copies = 1): Condition {
    this.#expandedSize += copies;
    if (this.#expandedSize > BDDL_LIMITS.expandedSize) {
      const reason = `Written out over its objects, the condition has more than ${BDDL_LIMITS.expandedSize} parts.`;
      this.#source.fail(syntax.at, `${reason} Nest fewer quantifiers.`);
    }
    const { line, column } = this.#source.positionAt(syntax.at);
    const { kind } = syntax;
    switch (kind) {
      case 'atom': {
        const atom = this.#atom(syntax, line, column);
        const wildcard = syntax.args[atom.args.findIndex(isWildcard)];
        if (!wildcard) return atom;
        const reason = `${quote(wildcard.text)} stands for any number of objects, so a goal cannot name it.`;
        return this.#source.fail(wildcard.at, `${reason} Use forall or exists over its type.`);
      }
      case 'and':
      case 'or':
        return { kind, operands: syntax.operands.map((operand) => this.condition(operand, copies)), line, column };
      case 'not':
        return { kind, operand: this.condition(syntax.operand, copies), line, column };
      case 'imply': {
        const premise = this.condition(syntax.premise, copies);
        return { kind, premise, conclusion: this.condition(syntax.conclusion, copies), line, column };
      }
      case 'forall':
      case 'exists':
      case 'forn': {
        const binding = this.#binding(syntax.binding);
        const body = this.#body(syntax.body, [binding], copies);
        return kind === 'forn'
          ? { kind, count: syntax.count, binding, body, line, column }
          : { kind, binding, body, line, column };
      }
      case 'forpairs':
      case 'fornpairs': {
        const bindings = [this.#binding(syntax.left), this.#binding(syntax.right)] as const;
        if (bindings[0].variable === bindings[1].variable) {
          this.#source.fail(syntax.right.variable.at, `The two variables of ${kind} need different names.`);
        }
        const body = this.#body(syntax.body, bindings, copies);
        return kind === 'fornpairs'
          ? { kind, count: syntax.count, bindings, body, line, column }
          : { kind, bindings, body, line, column };
      }
    }
  }

  #body(syntax: ConditionSyntax, bindings: readonly Binding[], outerCopies: number): Condition {
    let copies = outerCopies;
    for (const { variable, type } of bindings) {
      this.#variables.push(variable);
      copies *= this.#objectsByType[type]?.length ?? 0;
    }
    const body = this.condition(syntax, copies);
    this.#variables.length -= bindings.length;
    return body;
  }

  #binding({ variable, type: { text, at } }: BindingSyntax): Binding {
    const folded = text.toLowerCase();
    const type =
      [text, folded].find((spelling) => Object.hasOwn(this.#objectsByType, spelling)) ??
      Object.keys(this.#objectsByType).find((declared) => declared.toLowerCase() === folded) ??
      this.#source.fail(
        at,
        `No object has the type ${quote(text)}.`,
        nearest(folded, Object.keys(this.#objectsByType)),
      );
    return { variable: `?${foldName(variable.text)}`, type };
  }

  #atom(syntax: AtomSyntax, line: number, column: number): Atom {
    const { predicate } = syntax;
    // The second argument of `inroom` is a kind of room, which no file declares.
    const args = syntax.args.map((name, index) =>
      index === 1 && predicate === 'inroom' ? foldName(name.text) : this.#term(name),
    );
    const atom: Atom = { kind: 'atom', predicate, args, line, column };
    const first = this.#firstUses.get(predicate);
    if (!first) this.#firstUses.set(predicate, atom);
    else if (first.args.length !== args.length) {
      const counts = `${args.length} argument(s) here and ${first.args.length} on line ${first.line}`;
      this.#source.fail(syntax.at, `${quote(predicate)} has ${counts}.`);
    }
    return atom;
  }

  #term({ text, at }: Name): string {
    const folded = foldName(text);
    if (this.#variables.length > 0 && this.#variables.includes(`?${folded}`)) return `?${folded}`;
    const object = this.#objects.get(folded);
    if (object !== undefined) return object;
    const isBindable = text.startsWith('?');
    const reason = `${quote(text)} is not a declared object${isBindable ? " or a quantifier's variable" : ''}.`;
    return this.#source.fail(at, reason, nearest(text.toLowerCase(), [...this.#variables, ...this.#objects.values()]));
  }
}
