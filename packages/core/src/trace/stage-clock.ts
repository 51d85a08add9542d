import type { Stage } from '../contracts/agent.ts';
import type { AgentId } from '../contracts/json.ts';
import type { EventOf } from './events.ts';

interface AgentTimes {
  stage: Stage | undefined;
  /** `blameMs` when it last began to decide. */
  blameAtEntryMs: number;
  causedMs: number;
  /** Open waits for a message. Several at once count as one stretch of listening. */
  listens: number;
  listenedAtMs: number;
}

export interface StageTotals {
  readonly stageMs: Readonly<Record<Stage, number>>;
  readonly frozenMs: number;
  readonly listeningMs: number;
  readonly causedSeconds: Record<AgentId, number>;
}

const isDeciding = (stage: Stage | undefined): boolean => stage === 'R' || stage === 'I';

/** Sums the time in each stage, at a cost per event that does not grow with the number of agents. */
export class StageClock {
  readonly #agents = new Map<AgentId, AgentTimes>();
  readonly #inStage: Record<Stage, number> = { R: 0, W: 0, X: 0, I: 0 };
  readonly #stageMs: Record<Stage, number> = { R: 0, W: 0, X: 0, I: 0 };
  #worldStops = true;
  #nowMs = 0;
  #frozenMs = 0;
  #listeners = 0;
  #listeningMs = 0;
  /** The share of others' time in W that an agent would bear if it had been deciding from the start. */
  #blameMs = 0;

  add(event: EventOf<'start' | 'stage' | 'listen' | 'heard'>): void {
    if (event.type === 'start') {
      this.#worldStops = event.worldStops;
      for (const { agent } of event.teams) {
        this.#agents.set(agent, { stage: undefined, blameAtEntryMs: 0, causedMs: 0, listens: 0, listenedAtMs: 0 });
      }
      return;
    }
    const agent = this.#agents.get(event.agent);
    if (!agent) return;
    this.#advance(event.timeMs);
    if (event.type === 'stage') this.#enter(agent, event.stage);
    else if (event.type === 'heard') this.#stopListening(agent, event.from);
    else if (agent.listens++ === 0) {
      this.#listeners++;
      agent.listenedAtMs = event.timeMs;
    }
  }

  #enter(agent: AgentTimes, stage: Stage): void {
    if (agent.stage) this.#inStage[agent.stage]--;
    if (isDeciding(agent.stage)) agent.causedMs += this.#blameMs - agent.blameAtEntryMs;
    // A wait that the turn left behind ends with it.
    if (agent.listens > 0) this.#listeners--;
    agent.listens = 0;
    agent.blameAtEntryMs = this.#blameMs;
    agent.stage = stage;
    this.#inStage[stage]++;
  }

  #stopListening(agent: AgentTimes, from: readonly AgentId[]): void {
    if (agent.listens === 0) return;
    if (--agent.listens === 0) this.#listeners--;
    const shareMs = (this.#nowMs - agent.listenedAtMs) / from.length;
    for (const id of shareMs > 0 ? from : []) {
      const sender = this.#agents.get(id);
      if (sender) sender.causedMs += shareMs;
    }
    agent.listenedAtMs = this.#nowMs;
  }

  #advance(timeMs: number): void {
    const elapsedMs = timeMs - this.#nowMs;
    if (elapsedMs === 0) return;
    this.#nowMs = timeMs;
    const { R, W, X, I } = this.#inStage;
    const stageMs = this.#stageMs;
    stageMs.R += R * elapsedMs;
    stageMs.W += W * elapsedMs;
    stageMs.X += X * elapsedMs;
    stageMs.I += I * elapsedMs;
    this.#listeningMs += this.#listeners * elapsedMs;
    if (R + I === 0) return;
    this.#blameMs += (W * elapsedMs) / (R + I);
    if (this.#worldStops) this.#frozenMs += X * elapsedMs;
  }

  totals(timeMs: number): StageTotals {
    this.#advance(timeMs);
    const causedSeconds: Record<AgentId, number> = {};
    for (const [id, agent] of this.#agents) {
      const runningMs = isDeciding(agent.stage) ? this.#blameMs - agent.blameAtEntryMs : 0;
      causedSeconds[id] = Math.round(agent.causedMs + runningMs) / 1000;
    }
    return { stageMs: { ...this.#stageMs }, frozenMs: this.#frozenMs, listeningMs: this.#listeningMs, causedSeconds };
  }
}
