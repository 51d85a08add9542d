import { InputError } from '../input/input-error.ts';
import { unknownName } from '../input/names.ts';
import type { Agent } from './agent.ts';
import type { PatternOver } from './pattern-over.ts';

export interface Pattern<Options = unknown, Memory = unknown> extends PatternOver<Agent, Options, Memory> {}

const KEYS = Object.keys({
  kind: true,
  name: true,
  description: true,
  version: true,
  options: true,
  loop: true,
  teams: true,
  environmentOptions: true,
  links: true,
  baseStation: true,
  triggers: true,
  memory: true,
  turn: true,
} satisfies Record<keyof Pattern, true>);

export function definePattern<Options = Record<never, never>, Memory = undefined>(
  pattern: Omit<Pattern<Options, Memory>, 'kind'>,
): Pattern<Options, Memory> {
  // A plug-in file is not type-checked, and a misspelt `links` would silently link everybody.
  const stray = Object.keys(pattern).find((key) => !KEYS.includes(key));
  if (stray !== undefined) throw new InputError(`pattern "${pattern.name}": ${unknownName('key', stray, KEYS)}`);
  return { ...pattern, kind: 'pattern' };
}
