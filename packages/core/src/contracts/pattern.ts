import type { z } from 'zod';
import { InputError } from '../input/input-error.ts';
import { unknownName } from '../input/names.ts';
import type { LoopOptions } from '../settings.ts';
import type { Plan } from './action.ts';
import type { Agent, Peer } from './agent.ts';
import type { Change } from './environment.ts';

/** The new plans. Robots without one resume. */
export type TurnResult = readonly Plan[] | undefined;

/** Whether `from` may send to `to`, in a group of `size` agents. */
export type Links = (from: Pick<Peer, 'index'>, to: Pick<Peer, 'index'>, size: number) => boolean;

/** `Links` that may also read the pattern's options. Written as a method's type, so that any pattern is a `Pattern`. */
export type LinksWith<Options> = {
  links(from: Pick<Peer, 'index'>, to: Pick<Peer, 'index'>, size: number, options: Options): boolean;
}['links'];

/** Further reasons for a turn. The end of its robots' plans, a message and an urgent change always give one. */
export interface Triggers {
  /** Any failed action, even while other robots are busy. */
  readonly failure?: boolean;
  /** A job done by one of its own robots. */
  readonly jobDone?: boolean;
  /** Which of the changes that its robots see start a turn while they are busy, in place of the urgent ones. */
  readonly change?: (change: Change) => boolean;
  readonly everySteps?: number;
}

export interface TurnContext<Options, Memory> {
  readonly options: Options;
  /** This agent's own, kept from turn to turn. */
  readonly memory: Memory;
}

export interface Pattern<Options = unknown, Memory = unknown> {
  readonly kind: 'pattern';
  readonly name: string;
  readonly description?: string;
  /** Raise it whenever the same settings would give another result. */
  readonly version?: number;
  /** An object schema with a default for every key. An experiment can sweep them. */
  readonly options?: z.ZodType<Options>;
  /** Its own defaults for the loop options. */
  readonly loop?: Partial<LoopOptions>;
  /** `single` gives every robot to one agent. */
  readonly teams?: 'single';
  /** Its defaults for options of whichever environment has them, such as who may escort. */
  readonly environmentOptions?: Readonly<Record<string, unknown>>;
  /** A send outside them fails the episode. Everybody is linked when left out, and nobody by `false`. */
  readonly links?: LinksWith<Options> | false;
  triggers?(options: Options): Triggers;
  memory?(options: Options): Memory;
  turn(agent: Agent, context: TurnContext<Options, Memory>): TurnResult | Promise<TurnResult>;
}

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
