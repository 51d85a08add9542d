import { boundedMemo } from '../memo.ts';

const MAX_REMEMBERED_LISTS = 500;

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function either(patterns: readonly string[]): string {
  return patterns.length === 1 ? patterns.join('') : `(${patterns.join('|')})`;
}

/** Pieces of one character share a class: `[0-36a]` for 0, 1, 2, 3, 6 and a. */
function piecePatterns(pieces: readonly string[]): string[] {
  const singles = pieces.filter((piece) => /^[a-z\d]$/i.test(piece));
  if (singles.length < 2) return pieces.map(escaped);
  const digits = [...'0123456789']
    .map((digit) => (singles.includes(digit) ? digit : ' '))
    .join('')
    .replace(/(\d)\d+(\d)/g, '$1-$2')
    .replaceAll(' ', '');
  const letters = singles.join('').replace(/\d/g, '');
  return [...pieces.filter((piece) => !singles.includes(piece)).map(escaped), `[${digits}${letters}]`];
}

export function pushTo(lists: Map<string, string[]>, key: string, item: string): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** Splits each word after its first digit or run of other characters, and merges the heads whose tails are the same. */
function factored(words: readonly string[]): string {
  const tailsByHead = new Map<string, string[]>();
  for (const word of words) {
    const head = /^(\d|\D+)/.exec(word)?.[0];
    if (head) pushTo(tailsByHead, head, word.slice(head.length));
  }
  if (tailsByHead.size === 0) return '';
  const headsByTail = new Map<string, string[]>();
  for (const [head, tails] of tailsByHead) pushTo(headsByTail, factored(tails), head);
  const branches = [...headsByTail].flatMap(([tail, heads]) =>
    tail ? either(piecePatterns(heads)) + tail : piecePatterns(heads),
  );
  const pattern = either(branches);
  return words.includes('') ? `(${pattern})?` : pattern;
}

const patternOf = boundedMemo<string>(MAX_REMEMBERED_LISTS);

/** A regular expression for exactly these words. Numbered ids fold up: a grid's hundred become `r[0-9]_c[0-9]`. */
export function wordPattern(words: readonly string[]): string {
  return patternOf(words.join('\n'), () => factored(words));
}
