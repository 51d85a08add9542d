import type { AgentId, EventOf, Metric, Metrics, RobotId, SceneLayer, TraceEvent, TraceHeader } from '@teamgraph/core';
import { MetricFolds } from '@teamgraph/core/trace';
import { CauseCosts } from './cause-costs.ts';
import { type AgentLane, afterAction, type Call, isTurn, type RobotLane, type Span, type Turn } from './lanes.ts';
import { NetworkHistory } from './network-history.ts';
import { SceneHistory } from './scene-history.ts';
import { StepClock } from './step-clock.ts';
import { GraphStore } from './stores.ts';
import type { Stretch } from './timed.ts';

/** What the log lists. */
export type Happening = EventOf<
  | 'message'
  | 'delivery'
  | 'post'
  | 'refusal'
  | 'overruled'
  | 'reach'
  | 'job'
  | 'job-lost'
  | 'world'
  | 'operator'
  | 'fault'
  | 'action'
  | 'end'
>;

/** A trace, indexed so that any moment can be looked up. It grows event by event, for a live episode. */
export class EpisodeModel {
  readonly header: TraceHeader;
  readonly agents = new Map<AgentId, AgentLane>();
  readonly robots = new Map<RobotId, RobotLane>();
  readonly messages: EventOf<'message'>[] = [];
  readonly log: Happening[] = [];
  readonly progress: EventOf<'progress'>[] = [];
  /** When the world stood still because somebody was deciding. */
  readonly stops: Stretch[] = [];
  readonly graphs = new Map<string, GraphStore>();
  readonly boards = new Map<string, EventOf<'post'>[]>();
  readonly network = new NetworkHistory();
  readonly scenes: Record<SceneLayer, SceneHistory> = { truth: new SceneHistory(), belief: new SceneHistory() };
  readonly clock = new StepClock();
  readonly causes = new CauseCosts();
  start: EventOf<'start'> | undefined;
  end: EventOf<'end'> | undefined;
  endMs = 0;
  eventCount = 0;
  readonly #folds: MetricFolds;
  readonly #messagesById = new Map<number, EventOf<'message'>>();
  readonly #lost = new Set<string>();
  readonly #openCalls = new Map<number, Call>();

  constructor(header: TraceHeader, ownMetrics?: readonly Metric[]) {
    this.#folds = new MetricFolds(ownMetrics);
    this.header = header;
  }

  /** On an imperfect network each agent has its own replica of every graph and board. */
  get isReplicated(): boolean {
    return this.start?.network?.isPerfect === false;
  }

  metrics(): Metrics {
    return this.#folds.result();
  }

  message(id: number): EventOf<'message'> | undefined {
    return this.#messagesById.get(id);
  }

  wasLost(message: number, receiver: AgentId): boolean {
    return this.#lost.has(`${message} ${receiver}`);
  }

  /** Of a stretch that may still last. */
  endOf({ endMs }: Stretch): number {
    return Math.min(endMs, this.endMs);
  }

  durationOf(stretch: Stretch): number {
    return this.endOf(stretch) - stretch.startMs;
  }

  /** Throws if the event does not fit those before it. */
  add(event: TraceEvent): void {
    if (event.timeMs < this.endMs) throw new Error('it is earlier than the one before it');
    this.eventCount++;
    this.endMs = event.timeMs;
    this.#folds.add(event);
    this.clock.add(event);
    this.causes.advance(event.timeMs, this.clock.worldStops);
    switch (event.type) {
      case 'start':
        this.#begin(event);
        break;
      case 'stage':
        this.#enterStage(event);
        break;
      case 'request':
      case 'decision':
        this.#addToCall(event);
        break;
      case 'listen':
      case 'heard':
        this.#addToListen(event);
        break;
      case 'message':
        this.messages.push(event);
        this.#messagesById.set(event.id, event);
        if (event.kind !== 'progress') this.#lane(event.from).turns.at(-1)?.sent.push(event);
        this.log.push(event);
        break;
      case 'refusal':
        this.#lane(event.agent).turns.at(-1)?.refusals.push(`${event.code}: ${event.message}`);
        this.log.push(event);
        break;
      case 'graph':
        this.#addToGraph(event);
        break;
      case 'plans':
        this.#addPlans(event);
        break;
      case 'transmission':
      case 'reception':
      case 'replica':
        this.network.add(event);
        break;
      case 'reach':
        this.network.add(event);
        if (this.network.reach.length > 1 || event.groups.length > 1) this.log.push(event);
        break;
      case 'action':
        this.#addAction(event);
        break;
      case 'job':
        if (event.by !== null) this.robots.get(event.by)?.jobsDone.push(event);
        this.log.push(event);
        break;
      case 'progress':
        this.progress.push(event);
        break;
      case 'scene':
        this.scenes[event.layer].add(event);
        break;
      case 'end':
        this.end = event;
        for (const robot of this.robots.values()) robot.unfinished = undefined;
        this.log.push(event);
        break;
      case 'delivery':
        if (event.fate === 'lost') this.#lost.add(`${event.id} ${event.to}`);
        this.log.push(event);
        break;
      case 'post':
        if (!this.boards.has(event.board)) this.boards.set(event.board, []);
        this.boards.get(event.board)?.push(event);
        this.log.push(event);
        break;
      case 'overruled':
      case 'job-lost':
      case 'world':
      case 'operator':
      case 'fault':
        this.log.push(event);
    }
  }

  #lane(agent: AgentId): AgentLane {
    const lane = this.agents.get(agent);
    if (!lane) throw new Error(`there is no agent ${JSON.stringify(agent)}`);
    return lane;
  }

  #begin(event: EventOf<'start'>): void {
    this.start = event;
    this.clock.start(event);
    for (const team of event.teams) {
      const robots = team.robots.map((robot) => ({ ...robot, acts: [], failures: [], jobsDone: [] }));
      for (const robot of robots) this.robots.set(robot.id, robot);
      this.agents.set(team.agent, { id: team.agent, index: team.index, robots, spans: [], turns: [], listens: [] });
    }
  }

  #enterStage({ agent, stage, causes = [], by, timeMs }: EventOf<'stage'>): void {
    const { spans, turns, listens } = this.#lane(agent);
    const left = spans.at(-1);
    for (const stretch of [left, listens.at(-1)]) if (stretch?.endMs === Infinity) stretch.endMs = timeMs;
    if (left?.startMs === timeMs && !isTurn(left)) spans.pop();

    const span: Span | Turn =
      stage === 'R' || stage === 'I'
        ? { agent, stage, startMs: timeMs, endMs: Infinity, causes, by, calls: [], sent: [], refusals: [], listens: [] }
        : { agent, stage, startMs: timeMs, endMs: Infinity };
    if (isTurn(span)) turns.push(span);
    spans.push(span);
    this.causes.move(left, span);
    if (this.clock.worldStops) this.#markStop(timeMs);
  }

  #markStop(timeMs: number): void {
    const stop = this.stops.at(-1);
    if (this.causes.deciding === 0) {
      if (stop?.endMs === Infinity) stop.endMs = timeMs;
    } else if (stop && stop.endMs >= timeMs) stop.endMs = Infinity;
    else this.stops.push({ startMs: timeMs, endMs: Infinity });
  }

  #addToCall(event: EventOf<'request' | 'decision'>): void {
    if (event.type === 'request') {
      const call = { request: event };
      this.#openCalls.set(event.id, call);
      this.#lane(event.agent).turns.at(-1)?.calls.push(call);
      return;
    }
    const call = this.#openCalls.get(event.id);
    if (call) call.decision = event;
    this.#openCalls.delete(event.id);
  }

  #addToListen(event: EventOf<'listen' | 'heard'>): void {
    const { listens, turns } = this.#lane(event.agent);
    const last = listens.at(-1);
    // Waits that overlap are drawn one after the other.
    if (last?.endMs === Infinity) last.endMs = event.timeMs;
    if (event.type === 'listen') {
      const listen = { from: event.from, startMs: event.timeMs, endMs: Infinity };
      listens.push(listen);
      turns.at(-1)?.listens.push(listen);
    } else if (last) Object.assign(last, { endMs: event.timeMs, hasExpired: event.message === null });
  }

  #addToGraph(event: EventOf<'graph'>): void {
    const graph = this.graphs.get(event.graph) ?? new GraphStore(event.graph, this.network, this.isReplicated);
    this.graphs.set(event.graph, graph);
    graph.add(event);
  }

  #robot(id: RobotId): RobotLane {
    const robot = this.robots.get(id);
    if (!robot) throw new Error(`there is no robot ${JSON.stringify(id)}`);
    return robot;
  }

  #addPlans({ plans, timeMs, step }: EventOf<'plans'>): void {
    for (const { robot, actions } of plans) {
      this.#robot(robot).unfinished = actions.length > 0 ? { actions, startMs: timeMs, startStep: step } : undefined;
    }
  }

  #addAction(event: EventOf<'action'>): void {
    const robot = this.#robot(event.robot);
    const startMs = Math.min(this.clock.leftAtMs(event.startStep), event.timeMs);
    robot.acts.push({ event, startMs, endMs: event.timeMs });
    robot.unfinished = afterAction(robot, event);
    // An abort is a change of plan, not a failure.
    if (!event.error || event.error.code === 'ABORTED') return;
    robot.failures.push(event);
    this.log.push(event);
  }
}
