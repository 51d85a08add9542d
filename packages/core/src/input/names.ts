import { closest } from 'fastest-levenshtein';
import { InputError, type Place } from './input-error.ts';

const MAX_LISTED_NAMES = 12;

/** The known name that equals `name` in any letter case. */
export function findName(name: string, known: readonly string[]): string | undefined {
  if (known.includes(name)) return name;
  const lowerCase = name.toLowerCase();
  return known.find((candidate) => candidate.toLowerCase() === lowerCase);
}

/** `unknown pattern "shap"; did you mean "shape"? Known: …` */
export function unknownName(what: string, name: string, known: readonly string[]): string {
  if (known.length === 0) return `unknown ${what} "${name}"; there are none`;
  const lowerCase = known.map((candidate) => candidate.toLowerCase());
  const nearest = known[lowerCase.indexOf(closest(name.toLowerCase(), lowerCase))];
  const list = known.length > 1 && known.length <= MAX_LISTED_NAMES ? ` Known: ${known.join(', ')}` : '';
  return `unknown ${what} "${name}"; did you mean "${nearest}"?${list}`;
}

/** The known name that equals `name` in any letter case, or an `InputError` that suggests the nearest. */
export function requireName(what: string, name: string, known: readonly string[], place?: Place): string {
  const found = findName(name, known);
  if (found === undefined) throw new InputError(unknownName(what, name, known), place);
  return found;
}
