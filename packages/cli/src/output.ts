import { sep } from 'node:path';

/** Control characters other than tab and line feed, and those that reorder text. */
const UNSAFE_CHARACTER = /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu;

/** Text that cannot steer a terminal. The escapes are JSON's, so JSON keeps its meaning. */
export function harmless(text: string): string {
  return text.replace(UNSAFE_CHARACTER, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A line on standard output. */
export function print(text = ''): void {
  process.stdout.write(`${harmless(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** A line on standard error, where progress and warnings go. */
export function printNote(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

export function printError(message: string): void {
  const here = process.cwd();
  printNote(`error: ${here.endsWith(sep) ? message : message.replaceAll(`${here}${sep}`, '')}`);
}

export const MAX_WIDTH = 100;

/** Breaks text between words, with later lines indented. */
export function wrap(text: string, indent = 0, width = MAX_WIDTH): string {
  const lines = text.match(new RegExp(`\\S(?:.{0,${width - indent - 2}}\\S)?(?=\\s|$)|\\S+`, 'g')) ?? [];
  return lines.join(`\n${' '.repeat(indent)}`);
}

/** Names, each with its text beside it. */
export function printPairs(pairs: readonly (readonly [name: string, text: string])[]): void {
  const width = Math.max(...pairs.map(([name]) => name.length)) + 4;
  for (const [name, text] of pairs) print(`${`  ${name}`.padEnd(width)}${wrap(text, width)}`.trimEnd());
}

export { amount, shellWord } from '@teamgraph/core/wording';
