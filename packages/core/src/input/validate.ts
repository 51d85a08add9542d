import type { z } from 'zod';
import { InputError, type Place } from './input-error.ts';
import { findName, unknownName } from './names.ts';

export type Path = readonly PropertyKey[];
type Issue = z.core.$ZodIssue;

/** The keys that the objects at `path` may have. */
function keysAt(schema: z.core.$ZodType, path: Path): string[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return keysAt(def.innerType, path);
  if (def.type === 'pipe') return [...keysAt(def.in, path), ...keysAt(def.out, path)];
  if (def.type === 'union') return def.options.flatMap((option) => keysAt(option, path));
  const [head, ...rest] = path;
  if (def.type === 'object') {
    if (head === undefined) return Object.keys(def.shape);
    const child = def.shape[String(head)];
    return child ? keysAt(child, rest) : [];
  }
  if (def.type === 'array') return keysAt(def.element, typeof head === 'number' ? rest : path);
  return def.type === 'record' && head !== undefined ? keysAt(def.valueType, rest) : [];
}

/** The keys of an object schema, such as a plug-in's options. */
export function schemaKeys(schema: z.ZodType | undefined): string[] {
  return schema ? keysAt(schema, []) : [];
}

/** Of a union's branches, the complaints of those that the value came nearest to. */
function leavesOf(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return [issue];
  const leaves = issue.errors
    .flatMap(([first]) => (first ? leavesOf(first) : []))
    .map((leaf) => ({ ...leaf, path: [...issue.path, ...leaf.path] }));
  const nearness = (leaf: Issue): number => {
    const isWrongKind =
      leaf.code === 'invalid_type' || (leaf.code === 'invalid_value' && typeof leaf.input !== 'string');
    return leaf.path.length * 2 + (isWrongKind ? 0 : 1);
  };
  const best = Math.max(...leaves.map(nearness));
  return leaves.filter((leaf) => nearness(leaf) === best);
}

function expectation(issue: Issue): string {
  switch (issue.code) {
    case 'invalid_type':
      return (
        { int: 'a whole number', array: 'a list', object: 'a mapping' }[issue.expected as string] ??
        `a ${issue.expected}`
      );
    case 'invalid_value':
      return issue.values.map((value) => JSON.stringify(value)).join(' or ');
    case 'too_small':
      return `${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unitOf(issue.origin)}`;
    case 'too_big':
      return `${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}${unitOf(issue.origin)}`;
    default:
      return '';
  }
}

function unitOf(origin: string): string {
  return { array: ' item(s)', string: ' character(s)' }[origin] ?? '';
}

function explain(leaves: readonly Issue[], issue: Issue, schema: z.ZodType): string {
  if (issue.code === 'unrecognized_keys') return unknownName('key', issue.keys[0] ?? '', keysAt(schema, issue.path));
  const expected = [...new Set(leaves.map(expectation))].filter(Boolean).join(' or ');
  if (!expected) return issue.message;
  if (issue.input === undefined) return `missing; expected ${expected}`;
  if (issue.code === 'invalid_value' && typeof issue.input === 'string') {
    return unknownName('value', issue.input, issue.values.map(String));
  }
  return `expected ${expected}, got ${JSON.stringify(issue.input)?.slice(0, 60)}`;
}

/** Leaves `value` as it is, apart from those parts that are among the `copies` of earlier calls. */
function replaceAt(value: unknown, [head, ...rest]: Path, replacement: unknown, copies = new Set<unknown>()): unknown {
  if (head === undefined) return replacement;
  const copy = (copies.has(value) ? value : Array.isArray(value) ? [...value] : { ...(value as object) }) as Record<
    PropertyKey,
    unknown
  >;
  copies.add(copy);
  copy[head] = replaceAt(copy[head], rest, replacement, copies);
  return copy;
}

function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((inner, key) => (inner as Record<PropertyKey, unknown> | undefined)?.[key], value);
}

/** The path as the value was written, where one item may stand for a list of one. */
function writtenPath(value: unknown, [head, ...rest]: Path): Path {
  if (head === undefined) return [];
  if (head === 0 && !Array.isArray(value)) return writtenPath(value, rest);
  return [head, ...writtenPath(valueAt(value, [head]), rest)];
}

/** The value with one key or word respelled, if letter case is all that the issue is about. */
function withCaseMended(value: unknown, issue: Issue, schema: z.ZodType): unknown {
  const found = valueAt(value, issue.path);
  if (issue.code === 'invalid_value' && typeof found === 'string') {
    const word = findName(found, issue.values.map(String));
    return word === undefined || word === found ? undefined : replaceAt(value, issue.path, word);
  }
  if (issue.code !== 'unrecognized_keys' || typeof found !== 'object' || found === null) return undefined;
  const [wrong = ''] = issue.keys;
  const right = findName(wrong, keysAt(schema, issue.path));
  if (right === undefined || right in found) return undefined;
  const entries = Object.entries(found).map(([key, inner]) => [key === wrong ? right : key, inner]);
  return replaceAt(value, issue.path, Object.fromEntries(entries));
}

/** What a text in quotes means where the issue asks for a number or a boolean. */
function unquoted(issue: Issue): number | boolean | undefined {
  if (issue.code !== 'invalid_type' || typeof issue.input !== 'string') return undefined;
  const text = issue.input.trim().toLowerCase();
  if (issue.expected === 'boolean') return text === 'true' || text === 'false' ? text === 'true' : undefined;
  return issue.expected === 'number' && /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/.test(text) ? Number(text) : undefined;
}

/** The issue, or for a union every issue of every branch. */
function branchesOf(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  return issue.errors
    .flat()
    .flatMap(branchesOf)
    .map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
}

/** The value with its numbers and booleans taken out of their quotes, if it has any in quotes. */
function withQuotesMended(value: unknown, issues: readonly Issue[]): unknown {
  const copies = new Set<unknown>();
  let mended: unknown;
  for (const issue of issues.flatMap(branchesOf)) {
    const meaning = unquoted(issue);
    const path = writtenPath(value, issue.path);
    if (meaning !== undefined && valueAt(value, path) === issue.input)
      mended = replaceAt(mended ?? value, path, meaning, copies);
  }
  return mended;
}

/**
 * Parses what a user gave, taking keys and fixed words in any letter case, and numbers in quotes. A failure is an `InputError` with the path,
 * the cause and the nearest valid value.
 */
export function validate<Value>(schema: z.ZodType<Value>, value: unknown, placeOf?: (path: Path) => Place): Value {
  // Most schemas here parse one value, for which zod’s generated code does not pay.
  const parsed = schema.safeParse(value, { reportInput: true, jitless: true });
  if (parsed.success) return parsed.data;
  // A misspelt key also shows as a missing one, and is the better thing to report.
  const { issues } = parsed.error;
  const leaves = leavesOf((issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]) as Issue);
  const issue = (leaves.find(({ code }) => code === 'invalid_value') ?? leaves[0]) as Issue;
  const mended = withQuotesMended(value, issues) ?? withCaseMended(value, issue, schema);
  if (mended !== undefined) return validate(schema, mended, placeOf);
  const where = issue.path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  const cause = explain(leaves, issue, schema);
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  throw new InputError(where ? `${where.replace(/^\./, '')}: ${cause}` : cause, placeOf?.(path));
}
