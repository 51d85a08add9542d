import type { AgentId } from '../../contracts/json.ts';
import { cancel } from '../clock/timeline.ts';
import type { Context } from '../context.ts';
import { type AgentState, inOrder, noNews } from './agent-state.ts';
import type { Agents } from './agents.ts';
import { nextStage, type StageEvent } from './stage-machine.ts';

/** What an agent does on entering a stage. */
export interface StageActions {
  /** In R or I. `Stages.decided` ends it. */
  takeTurn(agent: AgentState): void;
  /** In X. True if any plan has actions. */
  releasePlans(agent: AgentState): boolean;
}

/** Moves agents through R, W, X and I. */
export class Stages {
  readonly #context: Context;
  readonly #agents: Agents;
  readonly #actions: StageActions;
  /** Those that came into W, and may have been interrupted since. */
  #waiting: AgentState[] = [];
  #deciding = 0;

  constructor(context: Context, agents: Agents, actions: StageActions) {
    this.#context = context;
    this.#agents = agents;
    this.#actions = actions;
  }

  get isWorldStopped(): boolean {
    return this.#deciding > 0 && this.#context.settings.worldStops;
  }

  startAll(): void {
    this.#agents.due.clear();
    for (const agent of this.#agents.all) {
      if (agent.isSilent) this.#move(agent, 'silenced');
      else {
        agent.addCause('start');
        this.#beginTurn(agent);
      }
    }
  }

  /** Starts the turns that are due. An agent that is still deciding keeps its reasons for later. */
  startDue(): void {
    const { due } = this.#agents;
    if (due.size > 0) for (const agent of inOrder(due)) this.startIfDue(agent);
  }

  startIfDue(agent: AgentState): void {
    if (agent.stage !== 'X' || !this.#agents.due.delete(agent)) return;
    if (agent.isSilent || agent.nextNews.causes.length === 0) return;
    agent.stage = nextStage(agent.stage, 'turnDue');
    this.#beginTurn(agent);
  }

  interrupt(agent: AgentState, by: AgentId): void {
    agent.addCause('message');
    agent.stage = nextStage(agent.stage, 'interrupted');
    this.#beginTurn(agent, by);
  }

  decided(agent: AgentState): void {
    const unanswered = agent.tidyInbox();
    agent.isInFirstTurn = false;
    this.#deciding--;
    this.#move(agent, 'decided');
    this.#waiting.push(agent);
    if (unanswered && !agent.isSilent) this.interrupt(agent, unanswered.from);
  }

  /** Moves everybody in W on to X, unless the world stands still for somebody else. */
  release(): void {
    if (this.#waiting.length === 0 || this.isWorldStopped) return;
    const released = inOrder(this.#waiting);
    this.#waiting = [];
    for (const agent of released) {
      if (agent.stage !== 'W') continue;
      this.#move(agent, 'released');
      // Plans that ended while it was deciding are no reason for a turn once it has made new ones.
      if (this.#actions.releasePlans(agent)) agent.dropCause('plans-ended');
      this.#rest(agent);
    }
  }

  #rest(agent: AgentState): void {
    const { clock, episode } = this.#context;
    const steps = agent.sleepSteps ?? episode.task.briefing.idleSteps;
    if (agent.isBusy || steps === Infinity) return;
    agent.restAlarm = clock.afterSteps(steps, () => this.#agents.wake(agent, 'idle'));
  }

  #move(agent: AgentState, event: StageEvent): void {
    agent.stage = nextStage(agent.stage, event);
    this.#context.recorder.emit({ type: 'stage', agent: agent.id, stage: agent.stage });
  }

  #beginTurn(agent: AgentState, by?: AgentId): void {
    const { clock, recorder } = this.#context;
    this.#deciding++;
    cancel(agent.restAlarm);
    agent.sleepSteps = undefined;
    agent.news = agent.nextNews;
    agent.nextNews = noNews();
    recorder.emit({ type: 'stage', agent: agent.id, stage: agent.stage, causes: agent.news.causes, by });
    // Every agent of this instant is in its new stage before any turn looks at another.
    clock.afterMs(0, () => this.#actions.takeTurn(agent));
  }
}
