import { readFileSync, statSync } from 'node:fs';
import { type Document, isAlias, isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { InputError, type Place } from './input/input-error.ts';
import { type Path, validate } from './input/validate.ts';

const MEBIBYTE = 2 ** 20;
const MAX_DATA_FILE_BYTES = 16 * MEBIBYTE;
/** How many values a file's aliases may stand for in all. A few lines of nested aliases can stand for billions. */
const MAX_ALIASED_VALUES = 1_000_000;

/** A user's UTF-8 file as text with LF line ends, or an `InputError`. */
export function readTextFile(file: string, maxBytes = MAX_DATA_FILE_BYTES): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError(stats ? 'this is not a file' : 'no such file', { file });
  if (stats.size > maxBytes) throw new InputError(`larger than the limit of ${maxBytes / MEBIBYTE} MiB`, { file });
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new InputError(`cannot be read as UTF-8 text: ${(error as Error).message}`, { file });
  }
}

export interface DataFile<Value> {
  readonly value: Value;
  /** Where the value at a path such as `['nodes', 3, 'after']` stands, for errors found later. */
  placeOf(path: Path): Place;
}

/** What text picks up when it is copied from a page or a chat, and YAML then reports as something else. */
const PASTING_FAULTS = [
  [/^```/m, 'this line is a Markdown fence; keep only what stands between the fences'],
  [
    /[\u00a0\u202f](?<=(?:^ *|[:,{[-]).)/m,
    'this is a no-break space, which YAML takes for a letter; type a plain space',
  ],
] as const;

/** Reads and checks a YAML or JSON file. Every error names its line and column. */
export function readDataFile<Value>(file: string, schema: z.ZodType<Value>): DataFile<Value> {
  const text = readTextFile(file);
  try {
    return parseData(text, file, schema);
  } catch (error) {
    for (const [pattern, cause] of PASTING_FAULTS) {
      const offset = text.search(pattern);
      if (offset < 0) continue;
      const lines = text.slice(0, offset).split('\n');
      throw new InputError(cause, { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 });
    }
    throw error;
  }
}

/** Puts in each alias's place the node that it names, in one pass. */
function resolveAliases(document: Document, placeAt: (offset: number) => Place): void {
  /** A size is missing while its node is still being read. */
  const anchors = new Map<string, { readonly node: unknown; size?: number }>();
  let written = 0;
  let aliased = 0;
  const resolved = (node: unknown): unknown => {
    if (isAlias(node)) {
      const fail = (cause: string): never => {
        throw new InputError(cause, placeAt(node.range?.[0] ?? 0));
      };
      const name = node.source;
      const anchor = anchors.get(name) ?? fail(`the alias *${name} has no anchor &${name} before it`);
      aliased += anchor.size ?? fail(`the alias *${name} stands inside &${name}, which would then contain itself`);
      if (aliased > MAX_ALIASED_VALUES)
        fail(`the aliases stand for more than the limit of ${MAX_ALIASED_VALUES} values`);
      return anchor.node;
    }
    const anchor: { readonly node: unknown; size?: number } = { node };
    if (isNode(node) && node.anchor) anchors.set(node.anchor, anchor);
    const countBefore = written++ + aliased;
    if (isPair(node)) [node.key, node.value] = [resolved(node.key), resolved(node.value)];
    else if (isMap(node)) node.items.forEach(resolved);
    else if (isSeq(node)) node.items = node.items.map(resolved);
    anchor.size = written + aliased - countBefore;
    return node;
  };
  resolved(document.contents);
}

function parseData<Value>(text: string, file: string, schema: z.ZodType<Value>): DataFile<Value> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const placeAt = (offset: number): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  const [syntaxError] = document.errors;
  if (syntaxError) throw new InputError(syntaxError.message, placeAt(syntaxError.pos[0]));
  if (document.contents === null) throw new InputError('the file is empty', { file });
  resolveAliases(document, placeAt);

  const placeOf = (path: Path): Place => {
    let node: unknown = document.contents;
    let offset = 0;
    for (const key of path) {
      const name = String(key).toLowerCase();
      const pair = isMap(node) ? node.items.find((item) => String(item.key).toLowerCase() === name) : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const marker = isScalar(node) && node.value !== null ? node : (pair?.key ?? node);
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
    }
    return placeAt(offset);
  };
  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    throw new InputError((error as Error).message, { file });
  }
  return { value: validate(schema, data, placeOf), placeOf };
}
