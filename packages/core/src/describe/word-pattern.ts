const MAX_REMEMBERED_LISTS = 500;

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function either(patterns: readonly string[]): string {
  return patterns.length === 1 ? patterns.join('') : `(${patterns.join('|')})`;
}

/** `[0-36]` for the digits 0, 1, 2, 3 and 6. */
function anyOfPieces(pieces: readonly string[]): string {
  const digits = pieces.filter((piece) => /^\d$/.test(piece));
  if (digits.length < 2) return either(pieces.map(escaped));
  const ranges = [...'0123456789']
    .map((digit) => (digits.includes(digit) ? digit : ' '))
    .join('')
    .replace(/(\d)\d+(\d)/g, '$1-$2')
    .replaceAll(' ', '');
  return either([...pieces.filter((piece) => !digits.includes(piece)).map(escaped), `[${ranges}]`]);
}

function pushTo(lists: Map<string, string[]>, key: string, item: string): void {
  lists.set(key, [...(lists.get(key) ?? []), item]);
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
  const pattern = either([...headsByTail].map(([tail, heads]) => anyOfPieces(heads) + tail));
  return words.includes('') ? `(${pattern})?` : pattern;
}

const patterns = new Map<string, string>();

/** A regular expression for exactly these words. Numbered ids fold up: a grid's hundred become `r[0-9]_c[0-9]`. */
export function wordPattern(words: readonly string[]): string {
  const key = words.join('\n');
  let pattern = patterns.get(key);
  if (pattern === undefined) {
    if (patterns.size >= MAX_REMEMBERED_LISTS) patterns.clear();
    pattern = factored(words);
    patterns.set(key, pattern);
  }
  return pattern;
}
