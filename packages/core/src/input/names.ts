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

/** A number, or a fraction such as `2/3`. Anything else stays text, for a schema to refuse. */
function numberIn(text: string): number | string {
  const [numerator = '', denominator = '1', ...rest] = text.split('/');
  const value = Number(numerator) / Number(denominator);
  return numerator.trim() === '' || rest.length > 0 || !Number.isFinite(value) ? text : value;
}

/** The parameters after the colon in a task's name, such as `generated:nodes=100,P=10`. Errors show the example. */
export function parametersInName(task: string, example: string): Record<string, number | string> {
  const parameters = new Map<string, number | string>();
  for (const pair of task.slice(task.indexOf(':') + 1).split(',')) {
    const [key = '', value, ...rest] = pair.split('=').map((part) => part.trim());
    if (key === '' && value === undefined) continue;
    if (value === undefined || rest.length > 0) {
      throw new InputError(`"${pair}" is not KEY=VALUE; write for example "${example}"`);
    }
    if (parameters.has(key)) throw new InputError(`${key} is given twice in "${task}"`);
    parameters.set(key, numberIn(value));
  }
  return Object.fromEntries(parameters);
}
