import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { InputError, RESULT_FORMAT } from '@teamgraph/core';
import { type JsonLine, readJsonLines } from '@teamgraph/episodes';
import type { StoredResult } from '../sweep/cell.ts';
import { isResult } from './folder.ts';

const ROW_START = `{"format":${RESULT_FORMAT},"env":"`;

/** A kill cuts a row short, and a power cut may leave zeros in its place. */
function isTornRow(file: string, { offset, bytes }: JsonLine): boolean {
  const descriptor = openSync(file, 'r');
  const buffer = Buffer.alloc(Math.min(bytes, ROW_START.length));
  readSync(descriptor, buffer, { position: offset });
  closeSync(descriptor);
  const [start = ''] = buffer.toString().split(/[\0\r\n]/);
  return ROW_START.startsWith(start);
}

/** The whole rows of a file that a sweep is to rewrite. It is refused if it holds anything that no sweep wrote. */
export function* ownRows(file: string): Generator<JsonLine & { readonly value: StoredResult }> {
  if (!existsSync(file)) return;
  for (const line of readJsonLines(file)) {
    const { value } = line;
    if (isResult(value) && typeof value.id === 'string') yield { ...line, value };
    else if (value !== undefined || !isTornRow(file, line)) {
      const cause = 'bench did not write this line, and would drop it; remove it, or give --out another folder';
      throw new InputError(cause, { file, line: line.line });
    }
  }
}
