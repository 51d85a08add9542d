import { unknownName } from '@teamgraph/core';
import type { z } from 'zod';
import { Connection, type ProgramCommand, withPlaces } from './connection.ts';
import { Handles } from './handles.ts';
import {
  introductions,
  type MethodName,
  methods,
  type ParamsOf,
  type PluginKind,
  type ResultOf,
  WIRE_VERSION,
} from './methods.ts';
import { parseSent } from './parse.ts';

/** Starting may mean importing large libraries. */
const START_SECONDS = 120;
/** A planner may be waiting for a model. */
const DEFAULT_TIMEOUT_SECONDS = { planner: 300, pattern: 20, environment: 20 };

/** Something that a program may ask of the host. */
export interface Service<Params = never> {
  readonly params: z.ZodType<Params>;
  readonly result: z.ZodType;
  run(params: Params, session: Session): unknown;
}

export type Services = Readonly<Record<string, Service<unknown>>>;

export interface Program<Kind extends PluginKind = PluginKind> extends ProgramCommand {
  readonly kind: Kind;
  /** What errors call it. */
  readonly label: string;
  readonly services: Services;
}

/** One run of a program, with every message checked against the protocol. It serves any number of episodes. */
export class Session<Kind extends PluginKind = PluginKind> {
  readonly handles = new Handles();
  readonly about: z.output<(typeof introductions)[Kind]>;
  readonly #connection: Connection;
  /** Patterns are not told when an episode ends, so the program learns of it when the episode's objects go. */
  readonly #owners = new FinalizationRegistry<number>((state) => this.#connection.notify('release', { state }));
  #lastState = 0;

  constructor(program: Program<Kind>) {
    const { kind, label, services } = program;
    this.#connection = new Connection(program, label, START_SECONDS, (name, params) => {
      const service = Object.hasOwn(services, name) ? services[name] : undefined;
      if (!service) throw new Error(unknownName('method', name, Object.keys(services)));
      return service.run(parseSent(service.params, params, `${name} was called wrongly`), this);
    });
    try {
      const sent = this.#connection.callBlocking('initialize', { wire: WIRE_VERSION, kind });
      this.about = parseSent(
        introductions[kind] as z.ZodType,
        sent,
        `the ${kind} is described wrongly`,
      ) as typeof this.about;
    } catch (error) {
      this.stop();
      throw error;
    }
    this.#connection.timeoutSeconds = this.about.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS[kind];
  }

  get hasEnded(): boolean {
    return this.#connection.failure !== undefined;
  }

  async call<Name extends MethodName>(name: Name, params: ParamsOf<Name>): Promise<ResultOf<Name>> {
    return this.#checked(name, await this.#connection.call(name, params));
  }

  callBlocking<Name extends MethodName>(name: Name, params: ParamsOf<Name>): ResultOf<Name> {
    return this.#checked(name, this.#connection.callBlocking(name, params));
  }

  /** A number under which the program keeps something, until `release` or for as long as `owner` lives. */
  newState(owner?: object): number {
    this.#lastState++;
    if (owner) this.#owners.register(owner, this.#lastState);
    return this.#lastState;
  }

  stop(): void {
    this.#connection.stop('was stopped');
  }

  #checked<Name extends MethodName>(name: Name, sent: unknown): ResultOf<Name> {
    try {
      return parseSent(
        methods[name].result as z.ZodType,
        sent,
        `its reply to "${name}" has the wrong shape`,
      ) as ResultOf<Name>;
    } catch (error) {
      throw withPlaces(error, this.about.place === undefined ? [] : [this.about.place]);
    }
  }
}

/** Gives the running session. A program that has ended is started again, so that one crash costs no later episode. */
export function keepRunning<Kind extends PluginKind>(program: Program<Kind>): () => Session<Kind> {
  let session = new Session(program);
  return () => {
    if (session.hasEnded) session = new Session(program);
    return session;
  };
}

export function service<Shape extends z.ZodRawShape>(
  params: z.ZodObject<Shape, z.core.$strict>,
  result: z.ZodType,
  run: (params: z.output<z.ZodObject<Shape, z.core.$strict>>, session: Session) => unknown,
): Service<unknown> {
  return { params, result, run };
}
