import { BddlError } from './error.ts';
import { BDDL_LIMITS } from './limits.ts';
import type { Position } from './types.ts';

/** Where a text comes from, for positions and errors. */
export interface SourceOptions {
  file?: string;
  /** The line of the file on which the text starts. Default 1. */
  line?: number;
  /** The column at which its first line starts. Default 1. */
  column?: number;
}

/** BDDL text, with the means to turn an offset in it into a line and a column. */
export class Source {
  readonly text: string;
  readonly #options: SourceOptions;
  readonly #lineStarts = [0];

  constructor(text: string, options: SourceOptions) {
    if (typeof text !== 'string') throw new TypeError('BDDL must be given as a string. Read the file as "utf8".');
    this.#options = options;
    if (text.length > BDDL_LIMITS.characters) {
      this.fail(0, `The text has ${text.length} characters, and the limit is ${BDDL_LIMITS.characters}.`);
    }
    const unmarked = text.startsWith('\uFEFF') ? text.slice(1) : text;
    const plain = unmarked.includes('\r') ? unmarked.replace(/\r\n?/g, '\n') : unmarked;
    for (let end = plain.indexOf('\n'); end >= 0; end = plain.indexOf('\n', end + 1)) this.#lineStarts.push(end + 1);
    this.text = plain;
  }

  positionAt(offset: number): Position {
    const starts = this.#lineStarts;
    let low = 0;
    for (let high = starts.length - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    const { line = 1, column = 1 } = this.#options;
    return { line: line + low, column: offset - (starts[low] as number) + (low === 0 ? column : 1) };
  }

  fail(offset: number, reason: string, suggestion?: string): never {
    throw new BddlError(reason, { ...this.positionAt(offset), file: this.#options.file }, suggestion);
  }
}
