import type { Plan } from '../contracts/action.ts';
import type {
  Agent,
  Decided,
  DecideOptions,
  GraphOptions,
  HearOptions,
  News,
  Peer,
  Recipients,
  SendOptions,
  SharedBoard,
  SharedGraph,
  Showing,
} from '../contracts/agent.ts';
import type { Briefing } from '../contracts/environment.ts';
import type { AgentId, RobotId } from '../contracts/json.ts';
import type { Intent, Message, MessageContent } from '../contracts/message.ts';
import type { Observation } from '../contracts/observation.ts';
import type { Pattern, TurnResult } from '../contracts/pattern.ts';
import type { Question, RobotState, Roster } from '../contracts/planner.ts';
import type { Protocol } from '../contracts/protocol.ts';
import { createRandom, type Random } from '../random.ts';
import type { LoopOptions } from '../settings.ts';
import { applyDecision } from './effects.ts';
import { dated } from './ledger.ts';
import { optionsFor } from './prepare.ts';
import { buildRequest } from './request.ts';
import type { Runtime } from './runtime.ts';
import { Parked, type Seat, SeatPeer } from './seat.ts';

interface Scope {
  readonly group: readonly Peer[];
  readonly index: number;
  /** Keeps a smaller group's graphs and boards apart from everybody else's. */
  readonly suffix: string;
  /** The pattern that runs over this group, whose links go by its indices. */
  readonly pattern: Pattern | undefined;
  readonly options: unknown;
  readonly decideDefaults: DecideOptions | undefined;
}

/** A received message may be passed on, so its envelope is allowed too. */
const MESSAGE_KEYS = new Set<string>([
  'text',
  'intents',
  'reports',
  'topic',
  'data',
  'id',
  'from',
  'kind',
  'interrupts',
  'sentSeconds',
] satisfies (keyof Message)[]);

const NO_OBJECTS = new Set(['string', 'number', 'boolean', 'enum', 'literal', 'array', 'tuple']);

/** With every key, so that the loop meets options of one shape, however patterns write them. */
function spelledOut(options: DecideOptions): DecideOptions {
  const { instruction, sections, graph, board, focus, actions, onRequest, plans, message, assign, notify } = options;
  return {
    instruction,
    sections,
    graph,
    board,
    focus,
    actions,
    onRequest,
    plans,
    message,
    assign,
    notify,
  } satisfies Record<keyof DecideOptions, unknown>;
}

/** What a pattern holds of an agent. */
export class AgentView implements Agent {
  readonly #runtime: Runtime;
  readonly #seat: Seat;
  readonly #scope: Scope;
  #others: Peer[] | undefined;
  readonly id: AgentId;
  readonly index: number;
  readonly group: readonly Peer[];
  readonly roster: Roster;
  readonly briefing: Briefing;
  readonly loop: LoopOptions;
  readonly protocols: readonly Protocol[];
  readonly random: Random;

  constructor(runtime: Runtime, seat: Seat, scope?: Scope) {
    this.#runtime = runtime;
    this.#seat = seat;
    this.#scope = scope ?? {
      group: runtime.peers,
      index: seat.index,
      suffix: '',
      pattern: runtime.episode.pattern,
      options: runtime.patternOptions,
      decideDefaults: undefined,
    };
    this.id = seat.id;
    this.index = this.#scope.index;
    this.group = this.#scope.group;
    this.roster = runtime.roster;
    this.briefing = runtime.episode.task.briefing;
    this.loop = runtime.loop;
    this.protocols = runtime.episode.task.protocols ?? [];
    this.random = seat.random;
  }

  get others(): readonly Peer[] {
    this.#others ??= this.group.toSpliced(this.index, 1);
    return this.#others;
  }

  get previous(): Peer | undefined {
    return this.group[this.index - 1];
  }

  get later(): readonly Peer[] {
    return this.group.slice(this.index + 1);
  }

  get neighbours(): readonly Peer[] {
    const links = this.#scope.pattern?.links;
    if (links === undefined) return this.others;
    return links === false
      ? []
      : this.others.filter((peer) => links(this, peer, this.group.length, this.#scope.options));
  }

  get isDeciding(): boolean {
    return this.#seat.isDeciding;
  }

  get robots(): readonly RobotState[] {
    return this.#seat.robotStates();
  }

  get observation(): Observation {
    return this.#runtime.observe(this.#seat);
  }

  get intents(): readonly Intent[] {
    return this.#seat.ledger.standing(this.observation);
  }

  get step(): number {
    return this.#runtime.step;
  }

  get seconds(): number {
    return this.#runtime.seconds;
  }

  get interrupted(): boolean {
    return this.#seat.stage === 'I';
  }

  get news(): News {
    return this.#seat.news;
  }

  decide(given?: DecideOptions): Promise<Decided> {
    const runtime = this.#runtime;
    const seat = this.#inTurn();
    const options = this.#withDefaults(given);
    const request = buildRequest(runtime, seat, options);
    return runtime.calls.make(seat, request, (outcome) => applyDecision(runtime, seat, options, request, outcome));
  }

  ask<Answer>(question: Question<Answer>, showing: Showing = {}): Promise<Answer | undefined> {
    const seat = this.#inTurn();
    if (NO_OBJECTS.has(question.schema.type)) {
      const problem = 'a model replies with an object, so put the question’s schema in one: z.object({ answer: … })';
      this.#runtime.misuse(seat, 'BAD_QUESTION', problem);
    }
    const request = buildRequest(this.#runtime, seat, spelledOut(showing), question);
    return this.#runtime.calls.make(seat, request, ({ answer }) => question.schema.safeParse(answer).data);
  }

  send(
    to: Recipients,
    given: MessageContent | string | undefined,
    { interrupt = true, topic }: SendOptions = {},
  ): void {
    const recipients = this.#linked(to);
    if (given === undefined || this.#seat.isSilent) return;
    const content: MessageContent = typeof given === 'string' ? { text: given } : given;
    for (const key in content) {
      if (MESSAGE_KEYS.has(key)) continue;
      const problem = `a message has text, intents, topic and data, but no "${key}". Put values of your own in data`;
      this.#runtime.misuse(this.#seat, 'BAD_MESSAGE', problem);
    }
    const { text, intents, reports, topic: ownTopic } = content;
    // A copy, or the receiver would see the sender's later changes without being told.
    const data = typeof content.data === 'object' ? structuredClone(content.data) : content.data;
    this.#runtime.mail.send(
      this.#seat,
      recipients,
      { text, intents, reports, data, topic: topic ?? ownTopic },
      interrupt,
    );
  }

  notify(to: Recipients): boolean {
    const recipients = this.#linked(to);
    return !this.#seat.isSilent && this.#runtime.mail.notify(this.#seat, recipients);
  }

  hear(from: Recipients, options: HearOptions = {}): Promise<Message | undefined> {
    return this.#runtime.mail.hear(this.#inTurn(), this.#ids(from), options);
  }

  read({ from, topic }: { readonly from?: Recipients; readonly topic?: string } = {}): readonly Message[] {
    return this.#runtime.mail.read(this.#inTurn(), from === undefined ? undefined : this.#ids(from), topic);
  }

  pause(seconds: number): Promise<void> {
    const seat = this.#inTurn();
    const { turns } = this.#runtime;
    turns.countSignal(seat);
    const parked = new Parked<void>(seat);
    this.#runtime.after(seat, seconds, () => turns.resume(parked, undefined));
    return parked.promise;
  }

  sleep(steps = Infinity): void {
    if (!(steps > 0)) this.#runtime.misuse(this.#seat, 'BAD_TIME', `it cannot sleep ${steps} steps`);
    this.#inTurn().sleepSteps = Math.ceil(steps);
  }

  graph({ name = 'tasks', staleWrites }: GraphOptions = {}): SharedGraph {
    return this.#runtime.shared.graph(this.#seat, name + this.#scope.suffix, staleWrites);
  }

  board(name = 'board'): SharedBoard {
    return this.#runtime.shared.board(this.#seat, name + this.#scope.suffix);
  }

  delegate(protocol: Protocol, robots: readonly RobotId[]): readonly Plan[] {
    const runtime = this.#runtime;
    const seat = this.#inTurn();
    if (!seat.protocols.has(protocol.name)) {
      const random = createRandom(runtime.seed, `protocol/${protocol.name}/${seat.index}`);
      const next = protocol.start({ briefing: this.briefing, robots: seat.peer.robots, random });
      seat.protocols.set(protocol.name, { next, members: [] });
    }
    const isNew = (robot: RobotId): boolean => runtime.robots.get(robot)?.state().protocol !== protocol.name;
    return robots.filter(isNew).map((robot) => ({ robot, actions: [], protocol: protocol.name }));
  }

  adopt(intents: readonly Intent[]): void {
    this.#inTurn().ledger.add(dated(intents, this.intents, this.seconds));
  }

  within(peers: readonly Peer[]): Agent {
    const runtime = this.#runtime;
    const index = peers.findIndex(({ id }) => id === this.id);
    if (index < 0) runtime.misuse(this.#seat, 'NOT_IN_GROUP', 'within() needs a group that holds the agent itself');
    const group = peers.map(({ id }, at) => {
      const seat = runtime.seatOf(id) as Seat;
      return new SeatPeer(seat, at, seat.peer.robots);
    });
    const suffix = `@${peers.map(({ id }) => id).join(',')}`;
    return new AgentView(runtime, this.#seat, { ...this.#scope, group, index, suffix, pattern: undefined });
  }

  with(given: DecideOptions): Agent {
    const { group, index, suffix, pattern, options } = this.#scope;
    const decideDefaults = this.#withDefaults(given);
    return new AgentView(this.#runtime, this.#seat, { group, index, suffix, pattern, options, decideDefaults });
  }

  async run<Options, Memory>(pattern: Pattern<Options, Memory>, given?: Partial<Options>): Promise<TurnResult> {
    const options = optionsFor(pattern, given);
    const nested = new AgentView(this.#runtime, this.#inTurn(), { ...this.#scope, pattern, options });
    return nested.takeTurn(pattern, options);
  }

  takeTurn(pattern: Pattern, options: unknown): TurnResult | Promise<TurnResult> {
    const { memories } = this.#seat;
    const key = pattern.name + this.#scope.suffix;
    if (pattern.memory && !memories.has(key)) memories.set(key, pattern.memory(options));
    return pattern.turn(this, { options, memory: memories.get(key) });
  }

  #inTurn(): Seat {
    const seat = this.#seat;
    if (this.#runtime.ending || !seat.turn)
      this.#runtime.misuse(seat, 'OUT_OF_TURN', 'it used the agent after its turn had ended');
    return seat;
  }

  #ids(recipients: Recipients): AgentId[] {
    return this.#runtime.idsOf(recipients, this.#seat);
  }

  #withDefaults(given: DecideOptions | undefined): DecideOptions {
    const { decideDefaults } = this.#scope;
    if (!decideDefaults) return spelledOut(given ?? {});
    return given ? spelledOut(Object.assign({}, decideDefaults, given)) : decideDefaults;
  }

  /** The episode's own pattern has its links checked on every send; a nested one's are checked here. */
  #linked(to: Recipients): Seat[] {
    const runtime = this.#runtime;
    const recipients = runtime.seatsOf(to, this.#inTurn());
    const { pattern } = this.#scope;
    if (pattern === runtime.episode.pattern || pattern?.links === undefined) return recipients;
    const { neighbours } = this;
    const stranger = recipients.find(({ id }) => !neighbours.some((peer) => peer.id === id));
    if (!stranger) return recipients;
    const problem = `nested pattern "${pattern.name}" sent to ${stranger.id}, which its links do not allow`;
    return runtime.misuse(this.#seat, 'OUTSIDE_LINKS', problem);
  }
}
