import toRegexRange from 'to-regex-range';
import type { ActionDefinition, ArgumentDefinition } from '../contracts/action.ts';
import { findName, unknownName } from '../input/names.ts';
import { pushTo, wordPattern } from './word-pattern.ts';

/** Without `choices`, any text is an id. */
type Parameter = ArgumentDefinition & { readonly name: string; readonly choices?: readonly string[] };

/**
 * One form of term. Actions, intents and graph calls are all written as terms, such as `grasp(cup)`: in a schema and
 * in a reply, that takes about half the tokens of an object.
 */
export interface Signature {
  readonly name: string;
  readonly parameters: readonly Parameter[];
}

type Value = string | number | readonly string[];

export interface Term {
  readonly name: string;
  readonly values: Readonly<Record<string, Value>>;
}

const MAX_LIST_IDS = 20;
const ANY_ID = '[^,()"]{1,80}';

/** An action's form. `choicesFor` gives the legal ids of an argument. */
export function signatureOf(
  action: ActionDefinition,
  choicesFor?: (argument: string) => readonly string[] | undefined,
): Signature {
  const parameters = Object.entries(action.arguments).map(([name, definition]) => ({
    ...definition,
    name,
    choices: definition.kind === 'integer' ? undefined : choicesFor?.(name),
  }));
  return { name: action.name, parameters };
}

/** A list is in brackets unless it comes last. */
export function formatTerm(name: string, values: readonly Value[]): string {
  const format = (value: Value, index: number): string => {
    if (!Array.isArray(value)) return String(value);
    return index === values.length - 1 ? value.join(', ') : `[${value.join(', ')}]`;
  };
  return `${name}(${values.map(format).join(', ')})`;
}

/** `search(region, ...)`: how a prompt shows the form. */
export function formatSignature({ name, parameters }: Signature): string {
  return formatTerm(
    name,
    parameters.map((parameter) => (parameter.kind === 'ids' ? [parameter.name, '...'] : parameter.name)),
  );
}

function parameterPattern(parameter: Parameter, isLast: boolean, listIds: boolean): string {
  if (parameter.kind === 'integer') {
    return toRegexRange(parameter.min, parameter.max, { capture: true }).replace('([1-9]|[1-9][0-9]|', '([1-9][0-9]?|');
  }
  const id = listIds && parameter.choices ? wordPattern(parameter.choices) : ANY_ID;
  if (parameter.kind === 'id') return id;
  const list = `${id}(, ${id}){0,${MAX_LIST_IDS - 1}}`;
  return isLast ? list : `\\[${list}\\]`;
}

/** The keys that have the same list, by that list. */
function invert(lists: ReadonlyMap<string, readonly string[]>): [list: readonly string[], keys: string[]][] {
  const groups = new Map<string, [readonly string[], string[]]>();
  for (const [key, list] of lists) {
    const id = list.join('\n');
    const group = groups.get(id) ?? [list, []];
    group[1].push(key);
    groups.set(id, group);
  }
  return [...groups.values()];
}

/**
 * Regular expressions that between them match the legal terms, in the syntax that grammar-based servers know. Forms
 * with the same arguments share one, and an id that several forms of one argument take is written once.
 */
export function termPatterns(signatures: readonly Signature[], listIds: boolean): string[] {
  const namesById = new Map<string, string[]>();
  const namesByArguments = new Map<string, string[]>();
  for (const { name, parameters } of signatures) {
    const [first] = parameters;
    if (listIds && parameters.length === 1 && first?.kind === 'id' && first.choices) {
      for (const id of first.choices) pushTo(namesById, id, name);
    } else if (!listIds || parameters.every(({ choices }) => choices?.length !== 0)) {
      const patterns = parameters.map((it, index) => parameterPattern(it, index === parameters.length - 1, listIds));
      pushTo(namesByArguments, patterns.join(', '), name);
    }
  }
  const term = (names: readonly string[], pattern: string): string => `${wordPattern(names)}\\(${pattern}\\)`;
  return [
    ...invert(namesById).map(([names, ids]) => term(names, wordPattern(ids))),
    ...[...namesByArguments].map(([pattern, names]) => term(names, pattern)),
  ];
}

class Mismatch extends Error {
  /** How many characters were left, which tells which of several forms came nearest. */
  readonly unread: number;

  constructor(message: string, unread: number) {
    super(message);
    this.unread = unread;
  }
}

function readValues(text: string, signature: Signature): Term['values'] {
  let rest = text.trim();
  const take = (prefix: string): boolean => {
    const isThere = rest.startsWith(prefix);
    if (isThere) rest = rest.slice(prefix.length).trimStart();
    return isThere;
  };
  const fail = (reason = `write it as ${formatSignature(signature)}`): never => {
    throw new Mismatch(reason, rest.length);
  };
  const readId = ({ name, choices }: Parameter): string => {
    // A known id may itself hold a comma, as a grid cell's does.
    const known = choices?.filter((id) => rest.startsWith(id) && /^\s*([,\]]|$)/.test(rest.slice(id.length)));
    const word = known?.sort((a, b) => b.length - a.length)[0] ?? /^[^,\]]*/.exec(rest)?.[0] ?? '';
    const id = word.trim().replace(/^(['"])(.*)\1$/, '$2') || fail();
    const found = choices ? (findName(id, choices) ?? fail(unknownName(name, id, choices))) : id;
    take(word);
    return found;
  };
  const read = (parameter: Parameter): Value => {
    if (parameter.kind === 'integer') {
      const { name, min, max } = parameter;
      const word = readId(parameter);
      const isLegal = /^-?\d+$/.test(word) && Number(word) >= min && Number(word) <= max;
      return isLegal ? Number(word) : fail(`${name} must be a whole number from ${min} to ${max}`);
    }
    if (parameter.kind === 'id') return readId(parameter);
    const hasBrackets = take('[');
    const ids = [readId(parameter)];
    while (take(',')) ids.push(readId(parameter));
    return hasBrackets && !take(']') ? fail() : ids;
  };
  const entries = signature.parameters.map((parameter, index) =>
    index > 0 && !take(',')
      ? fail(`${parameter.name} is missing; write it as ${formatSignature(signature)}`)
      : ([parameter.name, read(parameter)] as const),
  );
  return rest === '' ? Object.fromEntries(entries) : fail(`it has more arguments than ${formatSignature(signature)}`);
}

/** The term, or why the text is not a legal one. `what` is its kind, such as `action`. */
export function parseTerm(text: string, signatures: readonly Signature[], what: string): Term | string {
  const [, head = '', inner] = /^([^(]*)(?:\((.*)\))?$/s.exec(text.trim()) ?? ['', text];
  const names = [...new Set(signatures.map(({ name }) => name))];
  const name = findName(head.trim(), names);
  if (name === undefined) return unknownName(what, head, names);
  const mismatches: Mismatch[] = [];
  for (const signature of signatures.filter((candidate) => candidate.name === name)) {
    try {
      return { name, values: readValues(inner ?? '', signature) };
    } catch (error) {
      if (!(error instanceof Mismatch)) throw error;
      mismatches.push(error);
    }
  }
  return `${text}: ${mismatches.sort((a, b) => a.unread - b.unread)[0]?.message}`;
}
