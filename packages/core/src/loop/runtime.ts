import type { ActionDefinition, Plan } from '../contracts/action.ts';
import type { Peer, Recipients } from '../contracts/agent.ts';
import type { World } from '../contracts/environment.ts';
import type { AgentId, RobotId } from '../contracts/json.ts';
import type { Observation } from '../contracts/observation.ts';
import type { Triggers } from '../contracts/pattern.ts';
import type { Cause, Roster } from '../contracts/planner.ts';
import { type Episode, EpisodeStop, pluginFailure } from '../episode-types.ts';
import { unknownName } from '../input/names.ts';
import type { FullSettings, LoopOptions } from '../settings.ts';
import type { EpisodeEnd, EventBody, Stop, TraceEvent } from '../trace/events.ts';
import { MetricFolds } from '../trace/metrics.ts';
import { legalActions } from './actions.ts';
import { Calls } from './calls.ts';
import { Executor } from './executor.ts';
import { Mail } from './mail.ts';
import type { Prepared } from './prepare.ts';
import { pushRecent, type RobotRun, Seat } from './seat.ts';
import { byIndex, idsOf, SeatSet } from './seat-set.ts';
import { SharedSpaces } from './shared-spaces.ts';
import { type Alarm, Timeline } from './timeline.ts';
import { Turns } from './turns.ts';

export type PluginKind = 'pattern' | 'planner' | 'environment';

/** The state that the parts of the loop share during one episode. */
export class Runtime {
  readonly #seatsById = new Map<AgentId, Seat>();
  readonly episode: Episode;
  readonly seed: number;
  readonly settings: FullSettings;
  readonly loop: LoopOptions;
  readonly patternOptions: unknown;
  readonly roster: Roster;
  readonly actions: readonly ActionDefinition[];
  readonly seats: Seat[] = [];
  readonly peers: Peer[] = [];
  readonly robots = new Map<RobotId, RobotRun>();
  readonly metrics: MetricFolds;
  readonly clock = new Timeline();
  readonly stepClock = new Timeline();
  readonly executor: Executor;
  readonly mail: Mail;
  readonly calls: Calls;
  readonly shared: SharedSpaces;
  readonly turns: Turns;
  /** Agents that the last step gave a reason for a turn. */
  readonly due = new SeatSet();
  readonly operator: string[] = [];
  /** Set once the world is made, which needs the robots' records first. */
  world!: World;
  triggers: Triggers = {};
  timeMs = 0;
  step = 0;
  ending: { end: EpisodeEnd; stop?: Stop; stack?: string } | undefined;
  /** What the caller's own listener threw, such as a full disk. It is no plug-in's fault. */
  listenerFailure: { error: unknown } | undefined;

  constructor(episode: Episode, prepared: Prepared) {
    this.episode = episode;
    this.seed = prepared.seed;
    this.settings = prepared.settings;
    this.loop = prepared.loop;
    this.patternOptions = prepared.patternOptions;
    this.roster = prepared.roster;
    this.actions = legalActions(episode.task.briefing, this.loop.waits);
    for (const team of this.roster.teams) {
      const seat = new Seat(team, this.seed);
      this.seats.push(seat);
      this.#seatsById.set(seat.id, seat);
      this.peers.push(seat.peer);
      for (const run of seat.robots) this.robots.set(run.robot.id, run);
    }
    this.metrics = new MetricFolds([...(episode.environment.metrics ?? []), ...(episode.metrics ?? [])]);
    this.executor = new Executor(this);
    this.mail = new Mail(this);
    this.calls = new Calls(this);
    this.shared = new SharedSpaces(this);
    this.turns = new Turns(this);
  }

  get seconds(): number {
    return this.timeMs / 1000;
  }

  emit(body: EventBody): void {
    // Stamped in place: copying would cost more than the rest of an event's handling.
    const event = body as EventBody & { timeMs: number; step: number };
    event.timeMs = this.timeMs;
    event.step = this.step;
    this.record(event);
  }

  /** As `emit`, for the frequent events, which are quicker made with their stamps than given them. */
  record(event: TraceEvent): void {
    try {
      this.metrics.add(event);
    } catch (error) {
      // A metric that fails on the last events must not pass for one that does not apply.
      if (this.ending?.end !== 'error') this.ending = undefined;
      this.fail('pattern', error);
    }
    if (this.listenerFailure) return;
    try {
      this.episode.onEvent?.(event);
    } catch (error) {
      this.listenerFailure = { error };
      this.finish('error');
    }
  }

  /** The first ending is the one that counts. */
  finish(end: EpisodeEnd, stop?: Stop): void {
    this.ending ??= { end, stop };
  }

  pluginName(kind: PluginKind): string {
    return `${kind} "${this.episode[kind].name}"`;
  }

  /** Ends the episode for something that a plug-in threw. */
  fail(kind: PluginKind, error: unknown, seat?: Seat): void {
    const isStop = error instanceof Error && error.name === 'EpisodeStop';
    const { end, stop, cause } = isStop
      ? (error as EpisodeStop)
      : pluginFailure(this.pluginName(kind), error, seat?.id);
    this.ending ??= { end, stop, stack: cause instanceof Error ? cause.stack : undefined };
  }

  /** Ends the episode and unwinds the running turn, which cannot undo that by catching it. */
  halt(end: EpisodeStop['end'], stop: Stop): never {
    const error = new EpisodeStop(end, stop);
    this.ending ??= { end, stop, stack: end === 'error' ? error.stack : undefined };
    throw error;
  }

  /** Ends the episode for a call that the pattern should not have made. */
  misuse(seat: Seat, code: string, problem: string): never {
    const plugin = this.pluginName('pattern');
    this.halt('error', { code, message: `${plugin}, in a turn of ${seat.id}: ${problem}`, plugin, agents: [seat.id] });
  }

  /** Records a refusal, which the agent's next request shows. */
  refuse(seat: Seat, code: string, message: string): void {
    this.emit({ type: 'refusal', agent: seat.id, code, message });
    pushRecent(seat.unshown.refusals, `${code}: ${message}`);
  }

  /** Sets an alarm for a span of virtual time that the pattern asked for. */
  after(seat: Seat, seconds: number, ring: () => void): Alarm {
    if (!Number.isFinite(seconds) || seconds < 0) this.misuse(seat, 'BAD_TIME', `it cannot wait ${seconds} seconds`);
    return this.clock.set(this.timeMs + Math.round(seconds * 1000), ring);
  }

  cutToLength(plan: Plan): Plan {
    const { planLength } = this.loop;
    const fits = planLength === 'unlimited' || plan.actions.length <= planLength;
    return fits ? plan : { ...plan, actions: plan.actions.slice(0, planLength) };
  }

  wake(seat: Seat, cause: Cause): void {
    seat.addCause(cause);
    this.due.add(seat);
  }

  seatOf(agent: AgentId): Seat | undefined {
    return this.#seatsById.get(agent);
  }

  /** The other agents that `recipients` names, once each, by index. */
  seatsOf(recipients: Recipients, caller: Seat): Seat[] {
    if (recipients === undefined) return [];
    if (!Array.isArray(recipients)) {
      const seat = this.#seatNamed(recipients as Peer | AgentId, caller);
      return seat === caller ? [] : [seat];
    }
    const seats: Seat[] = [];
    let isInOrder = true;
    let lastIndex = -1;
    for (const recipient of recipients) {
      const seat = this.#seatNamed(recipient, caller);
      if (seat !== caller) seats.push(seat);
      isInOrder &&= seat.index > lastIndex;
      lastIndex = seat.index;
    }
    return isInOrder ? seats : [...new Set(seats)].sort(byIndex);
  }

  /** The ids of `seatsOf`. A pattern that gathers replies needs them after each one, so the usual case is made quick. */
  idsOf(recipients: Recipients, caller: Seat): AgentId[] {
    const isPlain = Array.isArray(recipients) && this.#areOthersInOrder(recipients, caller);
    return isPlain ? recipients.map(({ id }: Peer) => id) : idsOf(this.seatsOf(recipients, caller));
  }

  #areOthersInOrder(peers: readonly Peer[], caller: Seat): boolean {
    let lastIndex = -1;
    for (const peer of peers) {
      if (!(peer?.index > lastIndex) || this.peers[peer.index] !== peer || peer === caller.peer) return false;
      lastIndex = peer.index;
    }
    return true;
  }

  #seatNamed(recipient: Peer | AgentId, caller: Seat): Seat {
    const id = typeof recipient === 'string' ? recipient : recipient?.id;
    const likely = typeof recipient === 'string' ? undefined : this.seats[recipient?.index];
    const seat = likely?.id === id ? likely : this.seatOf(id);
    return seat ?? this.misuse(caller, 'UNKNOWN_AGENT', unknownName('agent', String(id), idsOf(this.seats)));
  }

  observe(seat: Seat): Observation {
    if (!seat.observation || seat.observedStep !== this.step) {
      try {
        seat.observation = this.world.observe(seat.index);
      } catch (error) {
        this.fail('environment', error);
        throw error;
      }
      seat.observedStep = this.step;
    }
    return seat.observation;
  }
}
