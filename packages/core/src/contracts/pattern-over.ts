import type { z } from 'zod';
import type { LoopOptions } from '../settings.ts';
import type { Plan } from './action.ts';
import type { Change } from './briefing.ts';
import type { Position } from './network.ts';

/** The new plans. Robots without one resume. */
export type TurnResult = readonly Plan[] | undefined;

/** An agent at one end of a link. */
export interface LinkEnd {
  readonly index: number;
  /** Where it is now. Reading it in a world with no positions fails the episode. */
  readonly positionMetres?: Position;
}

/** Whether `from` may send to `to`, in a group of `size` agents. */
export type Links = (from: LinkEnd, to: LinkEnd, size: number) => boolean;

/** `Links` that may also read the pattern's options. Written as a method's type, so that any pattern is a `Pattern`. */
export type LinksWith<Options> = {
  links(from: LinkEnd, to: LinkEnd, size: number, options: Options): boolean;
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

/** A pattern whose turns are taken by a `TheAgent`. An agent can run patterns in turn, so this cannot name its type. */
export interface PatternOver<TheAgent, Options, Memory> {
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
  /** Whether the agent stays where its first robot starts, as a base station, and does not ride on a robot. */
  baseStation?(agent: Pick<LinkEnd, 'index'>, options: Options): boolean;
  triggers?(options: Options): Triggers;
  memory?(options: Options): Memory;
  turn(agent: TheAgent, context: TurnContext<Options, Memory>): TurnResult | Promise<TurnResult>;
}
