import { closest } from 'fastest-levenshtein';
import type { Position } from './types.ts';

const MAX_QUOTED_CHARACTERS = 80;

/** A fault in BDDL text. The message reads `file:line:column: reason`. */
export class BddlError extends Error {
  override readonly name = 'BddlError';
  /** The message without its place. */
  readonly reason: string;
  readonly line: number;
  readonly column: number;
  readonly file: string | undefined;
  /** The nearest valid name, if the fault is an unknown one. */
  readonly suggestion: string | undefined;

  constructor(reason: string, { line, column, file }: Position & { file?: string }, suggestion?: string) {
    const place = file === undefined ? `line ${line}, column ${column}` : `${file}:${line}:${column}`;
    const advised = suggestion === undefined ? reason : `${reason} The nearest is ${quote(suggestion)}.`;
    super(`${place}: ${advised}`);
    this.reason = advised;
    this.line = line;
    this.column = column;
    this.file = file;
    this.suggestion = suggestion;
  }
}

/** Text from a file, made short and safe for a terminal. */
export function quote(text: string): string {
  const short = text.length > MAX_QUOTED_CHARACTERS ? `${text.slice(0, MAX_QUOTED_CHARACTERS)}...` : text;
  return `"${short.replace(/[\p{C}\p{Z}]/gu, (unseen) => `\\u{${unseen.codePointAt(0)?.toString(16)}}`)}"`;
}

export function nearest(name: string, candidates: readonly string[]): string | undefined {
  return closest(name.slice(0, MAX_QUOTED_CHARACTERS), candidates);
}
