import type { AgentId, EventOf, Metric, Metrics, RobotId, SceneLayer, TraceEvent, TraceHeader } from '@teamgraph/core';
import { MetricFolds } from '@teamgraph/core/trace';
import { CauseLedger } from './cause-ledger.ts';
import { GraphHistory } from './graph-history.ts';
import { type AgentLane, type Call, isTurn, type RobotLane, type Span, type Turn } from './lanes.ts';
import { SceneHistory } from './scene-history.ts';
import { StepClock } from './step-clock.ts';
import type { Stretch } from './timed.ts';

/** What the log lists. */
export type Happening = EventOf<
  'message' | 'delivery' | 'post' | 'refusal' | 'job' | 'world' | 'operator' | 'fault' | 'action' | 'end'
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
  readonly graphs = new Map<string, GraphHistory>();
  readonly scenes: Record<SceneLayer, SceneHistory> = { truth: new SceneHistory(), belief: new SceneHistory() };
  readonly clock = new StepClock();
  readonly causes = new CauseLedger();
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
        this.#start(event);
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
        this.log.push(event);
        break;
      case 'delivery':
        if (event.fate === 'lost') this.#lost.add(`${event.id} ${event.to}`);
        this.log.push(event);
        break;
      case 'post':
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

  #start(event: EventOf<'start'>): void {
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
    const graph = this.graphs.get(event.graph) ?? new GraphHistory();
    this.graphs.set(event.graph, graph);
    graph.add(event);
  }

  #addAction(event: EventOf<'action'>): void {
    const robot = this.robots.get(event.robot);
    if (!robot) throw new Error(`there is no robot ${JSON.stringify(event.robot)}`);
    const startMs = Math.min(this.clock.leftAtMs(event.startStep), event.timeMs);
    robot.acts.push({ event, startMs, endMs: event.timeMs });
    // An abort is a change of plan, not a failure.
    if (!event.error || event.error.code === 'ABORTED') return;
    robot.failures.push(event);
    this.log.push(event);
  }
}
