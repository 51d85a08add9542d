import { readFileSync, statSync } from 'node:fs';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { InputError, type Place } from './input/input-error.ts';
import { type Path, validate } from './input/validate.ts';

const MEBIBYTE = 2 ** 20;
export const MAX_DATA_FILE_BYTES = 16 * MEBIBYTE;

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

function parseData<Value>(text: string, file: string, schema: z.ZodType<Value>): DataFile<Value> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const placeAt = (offset: number): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  const [syntaxError] = document.errors;
  if (syntaxError) throw new InputError(syntaxError.message, placeAt(syntaxError.pos[0]));
  if (document.contents === null) throw new InputError('the file is empty', { file });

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
