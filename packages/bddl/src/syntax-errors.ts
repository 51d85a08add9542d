import { nearest, quote } from './error.ts';
import { BDDL_LIMITS } from './limits.ts';
import type { Source } from './source.ts';
import type { SyntaxOptions } from './syntax.ts';

function tokenAt(text: string, at: number): string | undefined {
  return /^(?::?[\w.?-]+|.)/su.exec(text.slice(at, at + 100))?.[0];
}

/** The offset of the innermost "(" that is still open at the end of the text. */
function lastUnclosed(text: string): number {
  const open: number[] = [];
  for (const match of text.matchAll(/[()]|;.*/g)) {
    if (match[0] === '(') open.push(match.index);
    else if (match[0] === ')') open.pop();
  }
  return open.at(-1) ?? text.length;
}

export function syntaxOptions<Rule>(source: Source, startRule: Rule): SyntaxOptions & { startRule: Rule } {
  const { text } = source;
  return {
    startRule,
    maxNesting: BDDL_LIMITS.nesting,
    expected(what, at, keywords) {
      const found = tokenAt(text, at);
      if (found === undefined) return source.fail(at, `The text ends too soon. Expected ${what}.`);
      if (text.includes('\0'))
        return source.fail(at, 'This is not UTF-8 text. If the file is UTF-16, save it as UTF-8.');
      const suggestion = keywords && nearest(found.toLowerCase(), keywords);
      return source.fail(at, `Unexpected ${quote(found)}. Expected ${what}.`, suggestion);
    },
    unclosed: () => source.fail(lastUnclosed(text), 'This "(" is never closed.'),
    tooDeep: (at) => source.fail(at, `Conditions are nested more than ${BDDL_LIMITS.nesting} deep.`),
    nestedInAtom(predicate, at, connectives) {
      const name = predicate.text;
      const connective = nearest(name, connectives);
      const isFirstArgument = text.slice(predicate.at + name.length, at).trim() === '';
      if (isFirstArgument) return source.fail(predicate.at, `${quote(name)} is not a connective.`, connective);
      return source.fail(at, `Unexpected "(" among the arguments of ${quote(name)}. Is a ")" missing before it?`);
    },
  };
}
