import { BddlError, quote } from './error.ts';
import { parse } from './grammar.generated.js';
import { foldName, isWildcard, Resolver } from './resolver.ts';
import { Source, type SourceOptions } from './source.ts';
import type { ObjectGroup, Section } from './syntax.ts';
import { syntaxOptions } from './syntax-errors.ts';
import type { Condition, ObjectsByType, Problem } from './types.ts';

export interface ConditionOptions extends SourceOptions {
  /** The objects that the condition may name and quantify over. The result spells them as they are spelled here. */
  objectsByType: ObjectsByType;
}

type Sections = { [Kind in Section['kind']]?: Extract<Section, { kind: Kind }> };

function sortSections(source: Source, sections: Section[]): Sections {
  const byKind: Partial<Record<Section['kind'], Section>> = {};
  for (const section of sections) {
    const earlier = byKind[section.kind];
    if (earlier) {
      source.fail(
        section.at,
        `There is already a :${section.kind} section, on line ${source.positionAt(earlier.at).line}.`,
      );
    }
    byKind[section.kind] = section;
  }
  return byKind as Sections;
}

/**
 * `NAME_*` stands for whatever further objects of its type a scene has. A file alone has no scene, so there are none,
 * unless the type would be left with no object at all: then the wildcard is the one object `NAME_1`.
 */
function resolveWildcards(byType: Record<string, string[]>, objects: Map<string, string>): void {
  for (const [type, names] of Object.entries(byType)) {
    const named = names.filter((name) => !isWildcard(name));
    const [wildcard = ''] = names;
    const only = `${wildcard.slice(0, -1)}1`;
    if (named.length === 0 && !objects.has(only)) {
      named.push(only);
      objects.set(wildcard, only).set(only, only);
    }
    byType[type] = named;
  }
}

function declareObjects(source: Source, groups: ObjectGroup[]): [ObjectsByType, Map<string, string>] {
  // Without a prototype while it is filled: a type may be called `constructor`, and V8 skips a hidden class per key.
  const byType: Record<string, string[]> = Object.create(null);
  const objects = new Map<string, string>();
  let typeOf: Map<string, string> | undefined;
  for (const group of groups) {
    const type = group.type ? group.type.text.toLowerCase() : 'object';
    const members = byType[type] ?? [];
    byType[type] = members;
    for (const { text, at } of group.names) {
      const name = foldName(text);
      if (objects.size < objects.set(name, name).size) {
        members.push(name);
        typeOf?.set(name, type);
        continue;
      }
      // Repeats are rare, so types are indexed only once one is met.
      typeOf ??= new Map(Object.entries(byType).flatMap(([known, names]) => names.map((member) => [member, known])));
      const earlier = typeOf.get(name) ?? type;
      if (earlier !== type) source.fail(at, `${quote(text)} is already declared with the type ${quote(earlier)}.`);
    }
  }
  if (source.text.includes('*')) resolveWildcards(byType, objects);
  return [Object.setPrototypeOf(byType, Object.prototype), objects];
}

/** Reads a BDDL problem. Throws a `BddlError`, with a line and a column, for any fault in it. */
export function parseBddl(text: string, options: Pick<SourceOptions, 'file'> = {}): Problem {
  const source = new Source(text, options);
  const syntax = parse(source.text, syntaxOptions(source, 'Problem' as const));
  const { domain, objects, init, goal } = sortSections(source, syntax.sections);
  if (!goal) return source.fail(syntax.at, 'The problem has no (:goal ...) section.');
  const [objectsByType, declared] = declareObjects(source, objects?.groups ?? []);
  const resolver = new Resolver(source, objectsByType, declared);
  const literals = init?.conditions.map((condition) => resolver.literal(condition)) ?? [];
  return {
    name: syntax.name.text,
    domain: domain?.name.text.toLowerCase() ?? null,
    objectsByType,
    init: literals.filter(({ args }) => !args.some(isWildcard)),
    goal: resolver.condition(goal.condition),
  };
}

/** A task of n conditions over n objects would take quadratic time if each condition indexed the objects again. */
const objectIndexes = new WeakMap<ObjectsByType, Map<string, string>>();

/** Reads one condition, such as `(ontop cargo_1 table_1)`, that may be part of a larger file. */
export function parseCondition(text: string, options: ConditionOptions): Condition {
  const { objectsByType } = options;
  const source = new Source(text, options);
  const syntax = parse(source.text, syntaxOptions(source, 'BareCondition' as const));
  const known = objectIndexes.get(objectsByType);
  try {
    if (known) return new Resolver(source, objectsByType, known).condition(syntax);
  } catch (error) {
    // The caller may have added objects since they were indexed.
    if (!(error instanceof BddlError)) throw error;
  }
  const objects = new Map(Object.values(objectsByType).flatMap((names) => names.map((name) => [foldName(name), name])));
  objectIndexes.set(objectsByType, objects);
  return new Resolver(source, objectsByType, objects).condition(syntax);
}
