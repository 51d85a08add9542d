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
import type { Briefing } from '../contracts/briefing.ts';
import type { AgentId, RobotId } from '../contracts/json.ts';
import type { Intent, Message, MessageContent } from '../contracts/message.ts';
import type { NetworkConditions } from '../contracts/network.ts';
import type { Observation } from '../contracts/observation.ts';
import type { Pattern } from '../contracts/pattern.ts';
import type { TurnResult } from '../contracts/pattern-over.ts';
import type { Question, RobotState, Roster } from '../contracts/planner.ts';
import type { Protocol } from '../contracts/protocol.ts';
import { mapped } from '../mapped.ts';
import type { Random } from '../random.ts';
import type { LoopOptions } from '../settings.ts';
import { type AgentState, idsOf } from './agents/agent-state.ts';
import type { Agents } from './agents/agents.ts';
import { PeerView } from './agents/peers.ts';
import type { Turns } from './agents/turns.ts';
import { dated } from './claims.ts';
import type { Context } from './context.ts';
import type { Knowledge } from './knowledge.ts';
import { contentOf } from './message-content.ts';
import type { Inboxes } from './network/inboxes.ts';
import type { Mail } from './network/mail.ts';
import type { Network } from './network/network.ts';
import { PatternLinks } from './network/pattern-links.ts';
import type { Calls } from './planning/calls.ts';
import { applyDecision } from './planning/effects.ts';
import type { Requests } from './planning/request.ts';
import { overlaid } from './planning/snapshot.ts';
import { optionsFor } from './prepare.ts';
import type { Protocols } from './robots/protocols.ts';
import type { Stores } from './stores/stores.ts';

/** The parts of the loop that a pattern's calls go to. */
export interface AgentServices {
  readonly context: Context;
  readonly agents: Agents;
  readonly turns: Pick<Turns, 'suspend' | 'after'>;
  readonly knowledge: Pick<Knowledge, 'observe'>;
  readonly network: Pick<Network, 'conditions' | 'reach'>;
  readonly mail: Pick<Mail, 'send' | 'notify'>;
  readonly inboxes: Pick<Inboxes, 'hear' | 'read'>;
  readonly stores: Pick<Stores, 'graph' | 'board' | 'catchUp'>;
  readonly requests: Requests;
  readonly calls: Pick<Calls, 'make'>;
  readonly protocols: Pick<Protocols, 'delegate'>;
  /** Those of the episode's own pattern, which hold for every send. */
  readonly links: PatternLinks;
}

/** The group that a pattern runs over. */
interface Scope {
  readonly members: readonly AgentState[];
  readonly group: readonly Peer[];
  readonly index: number;
  /** Keeps a smaller group's graphs and boards apart from everybody else's. */
  readonly suffix: string;
  readonly links?: PatternLinks;
  readonly decideDefaults?: DecideOptions;
}

const NO_OBJECTS = new Set(['string', 'number', 'boolean', 'enum', 'literal', 'array', 'tuple']);

/** On a perfect network every agent sees its peers alike. */
function peersOf({ network }: AgentServices, members: readonly AgentState[], listener: AgentState): Peer[] {
  return mapped(members, (member, at) => new PeerView(member, at, network.conditions.isPerfect ? undefined : listener));
}

/** Gives each agent's view of the whole fleet, made when it is first needed. */
export function agentViews(services: AgentServices): (agent: AgentState) => AgentView {
  const { agents, network, links } = services;
  const views: AgentView[] = [];
  return (agent) => {
    const known = views[agent.index];
    if (known) return known;
    const group = (network.conditions.isPerfect && views.find(Boolean)?.group) || peersOf(services, agents.all, agent);
    const view = new AgentView(services, agent, { members: agents.all, group, index: agent.index, suffix: '', links });
    views[agent.index] = view;
    return view;
  };
}

/** What a pattern holds of an agent. */
export class AgentView implements Agent {
  readonly #services: AgentServices;
  readonly #agent: AgentState;
  readonly #scope: Scope;
  #others: Peer[] | undefined;
  readonly id: AgentId;
  readonly index: number;
  readonly group: readonly Peer[];
  readonly roster: Roster;
  readonly briefing: Briefing;
  readonly loop: LoopOptions;
  readonly network: NetworkConditions;
  readonly protocols: readonly Protocol[];
  readonly random: Random;

  constructor(services: AgentServices, agent: AgentState, scope: Scope) {
    const { roster, episode, loop } = services.context;
    this.#services = services;
    this.#agent = agent;
    this.#scope = scope;
    this.id = agent.id;
    this.index = scope.index;
    this.group = scope.group;
    this.roster = roster;
    this.briefing = episode.task.briefing;
    this.loop = loop;
    this.network = services.network.conditions;
    this.protocols = episode.task.protocols ?? [];
    this.random = agent.random;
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
    const { links, members } = this.#scope;
    if (links?.pattern.links === undefined) return this.others;
    return this.others.filter(({ index }) => links.judge(this.#agent, members[index] as AgentState) === 'linked');
  }

  get reachable(): readonly Peer[] {
    const { canReach } = this.#services.network.reach;
    return this.network.isPerfect ? this.others : this.others.filter(({ id }) => canReach(this.id, id));
  }

  get isDeciding(): boolean {
    return this.#agent.isDeciding;
  }

  get robots(): readonly RobotState[] {
    return this.#agent.robotStates();
  }

  get observation(): Observation {
    this.#services.stores.catchUp(this.#agent);
    const observation = this.#services.knowledge.observe(this.#agent);
    if (this.#services.context.settings.knowledge !== 'described') return observation;
    const problem = 'it reads the list of jobs, which knowledge "described" withholds. Use knowledge "local" with it';
    return overlaid(
      observation,
      Object.defineProperty({}, 'jobs', { get: () => this.#misuse('NO_JOB_LIST', problem), configurable: true }),
    );
  }

  get intents(): readonly Intent[] {
    return this.#agent.claims.standing(this.observation);
  }

  get step(): number {
    return this.#services.context.clock.step;
  }

  get seconds(): number {
    return this.#services.context.clock.seconds;
  }

  get interrupted(): boolean {
    return this.#agent.stage === 'I';
  }

  get news(): News {
    return this.#agent.news;
  }

  decide(given?: DecideOptions): Promise<Decided> {
    const { agents, knowledge, mail, links, stores, requests, calls } = this.#services;
    const agent = this.#inTurn();
    const options = this.#withDefaults(given);
    const notify = (to: readonly AgentState[]): boolean => mail.notify(agent, this.#within(links, to));
    stores.catchUp(agent);
    return calls.make(agent, requests.build(agent, options), (outcome, request) =>
      applyDecision({ agents, knowledge, notify }, agent, options, request, outcome),
    );
  }

  ask<Answer>(question: Question<Answer>, showing: Showing = {}): Promise<Answer | undefined> {
    const { stores, requests, calls } = this.#services;
    const agent = this.#inTurn();
    if (NO_OBJECTS.has(question.schema.type)) {
      const problem = 'a model replies with an object, so put the question’s schema in one: z.object({ answer: … })';
      this.#misuse('BAD_QUESTION', problem);
    }
    stores.catchUp(agent);
    const asking = requests.build(agent, showing, question);
    return calls.make(agent, asking, ({ answer }) => question.schema.safeParse(answer).data);
  }

  dryRun(plans: readonly Plan[], planFor?: Recipients): readonly string[] {
    return this.#services.requests.dryRun(this.#inTurn(), plans, planFor);
  }

  send(to: Recipients, given: MessageContent | string | undefined, options: SendOptions = {}): void {
    const named = this.#services.agents.named(to, this.#inTurn());
    if (given === undefined || this.#agent.isSilent) return;
    const content = contentOf(given, options.topic);
    if ('problem' in content) this.#misuse('BAD_MESSAGE', content.problem);
    else this.#services.mail.send(this.#agent, this.#linked(named), content, options);
  }

  notify(to: Recipients): boolean {
    const named = this.#services.agents.named(to, this.#inTurn());
    return !this.#agent.isSilent && this.#services.mail.notify(this.#agent, this.#linked(named));
  }

  hear(from: Recipients, options: HearOptions = {}): Promise<Message | undefined> {
    const { agents, inboxes } = this.#services;
    const senders = this.#ids(from);
    agents.countSignal(this.#agent);
    return inboxes.hear(this.#agent, senders, options);
  }

  read({ from, topic }: { readonly from?: Recipients; readonly topic?: string } = {}): readonly Message[] {
    return this.#services.inboxes.read(this.#inTurn(), {
      from: from === undefined ? undefined : this.#ids(from),
      topic,
    });
  }

  pause(seconds: number): Promise<void> {
    const { agents, turns } = this.#services;
    const agent = this.#inTurn();
    agents.countSignal(agent);
    const { promise, resume } = turns.suspend<void>(agent);
    turns.after(agent, seconds, resume);
    return promise;
  }

  sleep(steps = Infinity): void {
    if (!(steps > 0)) this.#misuse('BAD_TIME', `it cannot sleep ${steps} steps`);
    this.#inTurn().sleepSteps = Math.ceil(steps);
  }

  graph({ name = 'tasks', staleWrites }: GraphOptions = {}): SharedGraph {
    const { suffix, members } = this.#scope;
    return this.#services.stores.graph(this.#agent, { name: name + suffix, staleWrites }, members);
  }

  board(name = 'board'): SharedBoard {
    return this.#services.stores.board(this.#agent, name + this.#scope.suffix, this.#scope.members);
  }

  delegate(protocol: Protocol, robots: readonly RobotId[]): readonly Plan[] {
    return this.#services.protocols.delegate(this.#inTurn(), protocol, robots);
  }

  adopt(intents: readonly Intent[]): void {
    this.#inTurn().claims.add(dated(intents, this.intents, this.seconds));
  }

  within(peers: readonly Peer[]): Agent {
    const members = mapped(peers, (peer) => this.#services.agents.require(peer, this.#agent));
    const index = members.indexOf(this.#agent);
    if (index < 0) this.#misuse('NOT_IN_GROUP', 'within() needs a group that holds the agent itself');
    const group = peersOf(this.#services, members, this.#agent);
    return this.#rescoped({ members, group, index, suffix: `@${idsOf(members).join(',')}`, links: undefined });
  }

  with(given: DecideOptions): Agent {
    return this.#rescoped({ decideDefaults: this.#withDefaults(given) });
  }

  async run<Options, Memory>(pattern: Pattern<Options, Memory>, given?: Partial<Options>): Promise<TurnResult> {
    this.#inTurn();
    const options = optionsFor(pattern, given);
    const links = new PatternLinks(this.#services.network.reach, pattern, options, this.#scope.members);
    return this.#rescoped({ links }).takeTurn(pattern, options);
  }

  takeTurn(pattern: Pattern, options: unknown): TurnResult | Promise<TurnResult> {
    const { memories } = this.#agent;
    const key = pattern.name + this.#scope.suffix;
    if (pattern.memory && !memories.has(key)) memories.set(key, pattern.memory(options));
    return pattern.turn(this, { options, memory: memories.get(key) });
  }

  #withDefaults(given: DecideOptions | undefined): DecideOptions {
    // A spread would give every result a hidden class of its own, which costs a sweep more than 5%.
    return Object.assign({}, this.#scope.decideDefaults, given);
  }

  #rescoped(changes: Partial<Scope>): AgentView {
    return new AgentView(this.#services, this.#agent, Object.assign({}, this.#scope, changes));
  }

  #misuse(code: string, problem: string): never {
    return this.#services.context.recorder.misuse(this.id, code, problem);
  }

  #inTurn(): AgentState {
    const isOver = this.#services.context.recorder.ending || !this.#agent.turn;
    return isOver ? this.#misuse('OUT_OF_TURN', 'it used the agent after its turn had ended') : this.#agent;
  }

  #ids(recipients: Recipients): AgentId[] {
    return idsOf(this.#services.agents.named(recipients, this.#inTurn()));
  }

  /** A send must keep to the links of a nested pattern, and to those of the episode's own. */
  #linked(recipients: readonly AgentState[]): readonly AgentState[] {
    const { links } = this.#services;
    const nested = this.#scope.links;
    return this.#within(links, nested && nested !== links ? this.#within(nested, recipients) : recipients);
  }

  #within(links: PatternLinks, recipients: readonly AgentState[]): readonly AgentState[] {
    return recipients.filter((recipient) => {
      const verdict = links.judge(this.#agent, recipient);
      if (verdict === 'forbidden') {
        const sender = links === this.#services.links ? 'it' : `nested pattern "${links.pattern.name}"`;
        this.#misuse('OUTSIDE_LINKS', `${sender} sent to ${recipient.id}, which its links do not allow`);
      }
      if (verdict === 'too-far') {
        this.#services.agents.refuse(
          this.#agent,
          'TOO_FAR',
          `Nothing was sent to ${recipient.id}, which is too far away.`,
        );
      }
      return verdict === 'linked';
    });
  }
}
