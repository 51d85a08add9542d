import { InputError, REQUEST_TITLES, type Request, unknownName } from '@teamgraph/core';
import { readDataFile } from '@teamgraph/core/files';
import { z } from 'zod';
import { DEFAULT_PROMPT } from '../llm/options.ts';
import { FIXED_TITLES } from './fixed-sections.ts';

/** New text, in which `{default}` stands for the built-in text. `null` or an empty text leaves the section out. */
export type SectionEdit = string | null | ((builtIn: string, request: Request) => string);

export type SectionEdits = Readonly<Record<string, SectionEdit>>;

/** Marks the sections that come from an environment or a pattern, whose titles cannot be known beforehand. */
const EXTRA_PREFIX = 'extra.';
/** Empty unless the user fills it. It closes the fixed part. */
export const ADVICE_TITLE = 'Advice';

/** Without remarks in brackets: `Rooms (in metres)` is `rooms`. */
function slug(title: string): string {
  const words = title.replace(/\(.*\)/, '').match(/[\p{L}\p{N}.]+/gu) ?? [];
  return words.join('-').toLowerCase();
}

const builtInNames = new Map<string, string>(
  [...FIXED_TITLES, ADVICE_TITLE, ...Object.values(REQUEST_TITLES)].map((title) => [title, slug(title)]),
);

const promptSectionNames: readonly string[] = [...builtInNames.values()];

export function sectionName(title: string): string {
  return builtInNames.get(title) ?? EXTRA_PREFIX + slug(title);
}

function byName(edits: SectionEdits, placeOf?: (key: string) => InputError['place']): ReadonlyMap<string, SectionEdit> {
  const named = new Map<string, SectionEdit>();
  for (const [key, edit] of Object.entries(edits)) {
    const name = slug(key);
    if (!name.startsWith(EXTRA_PREFIX) && !promptSectionNames.includes(name)) {
      const hint = `A section of the environment or the pattern is named "${EXTRA_PREFIX}${name}".`;
      throw new InputError(`${unknownName('section', key, promptSectionNames)} ${hint}`, placeOf?.(key));
    }
    if (named.has(name)) throw new InputError(`the section "${name}" is given twice`, placeOf?.(key));
    named.set(name, edit);
  }
  return named;
}

/** The edits of a variant file, and over them those given in code, by section name. */
export function loadEdits(file: string, inCode: SectionEdits = {}): ReadonlyMap<string, SectionEdit> {
  if (file === DEFAULT_PROMPT) return byName(inCode);
  const { value, placeOf } = readDataFile(file, z.record(z.string(), z.string().nullable()));
  return new Map([...byName(value, (key) => placeOf([key])), ...byName(inCode)]);
}

export function applyEdit(edit: SectionEdit | undefined, builtIn: string, request: Request): string {
  if (edit === undefined) return builtIn;
  const text = typeof edit === 'function' ? edit(builtIn, request) : (edit ?? '').split('{default}').join(builtIn);
  return text.trim();
}
