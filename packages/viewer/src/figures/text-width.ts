export const FONT_SIZE = 11;

/** In ems, and at least as wide as in DejaVu Sans, which is the widest of the common fonts. */
const WIDTHS: readonly (readonly [characters: RegExp, ems: number])[] = [
  [/[ijlI']/, 0.3],
  [/[ .,:;/|\\]/, 0.34],
  [/[ftr()[\]!-]/, 0.42],
  [/[cszkvxy]/, 0.6],
  [/[a-ln-u0-9_]/, 0.64],
  [/[A-HJ-LN-VX-Z]/, 0.79],
  [/[w=+<>−±]/, 0.84],
];
const BOLD_FACTOR = 1.17;

const knownWidths = new Map<string, number>();

function emsOf(character: string): number {
  const ems = knownWidths.get(character) ?? WIDTHS.find(([characters]) => characters.test(character))?.[1] ?? 1;
  knownWidths.set(character, ems);
  return ems;
}

/** There is no browser to measure text, and a figure may be opened in any font. */
export function textWidth(text: string, size = FONT_SIZE, isBold = false): number {
  let ems = 0;
  for (const character of text) ems += emsOf(character);
  return ems * size * (isBold ? BOLD_FACTOR : 1);
}

/** Breaks text between words, then after signs such as `=`, and only then inside a word. Nothing is left out. */
export function linesOf(text: string, width: number, size = FONT_SIZE, isBold = false): string[] {
  const widthOf = (part: string): number => textWidth(part, size, isBold);
  const split = (part: string, at: RegExp): string[] => (widthOf(part.trimEnd()) <= width ? [part] : part.split(at));
  const pieces = text
    .replace(/\s+/g, ' ')
    .split(/(?<= )/)
    .flatMap((word) => split(word, /(?<=[=,/:_-])|(?=[A-Z])/))
    .flatMap((part) => split(part, /(?:)/u));
  const lines = [''];
  let used = 0;
  for (const piece of pieces) {
    if (used > 0 && used + widthOf(piece.trimEnd()) > width) {
      lines.push('');
      used = 0;
    }
    lines[lines.length - 1] += piece;
    used += widthOf(piece);
  }
  return lines.map((line) => line.trim()).filter(Boolean);
}
