import type { Plan } from '../contracts/action.ts';
import type { AgentId } from '../contracts/json.ts';
import type { TurnResult } from '../contracts/pattern.ts';
import { AgentView } from './agent-view.ts';
import { circleFrom } from './deadlock.ts';
import type { Runtime } from './runtime.ts';
import { noNews, type Seat, type Turn } from './seat.ts';
import { nextStage, type StageEvent } from './stage-machine.ts';
import { cancel } from './timeline.ts';

/** Moves agents through R, W, X and I, and runs the pattern's turns. */
export class Turns {
  readonly #runtime: Runtime;
  readonly #views: AgentView[] = [];
  readonly #waiting = new Set<Seat>();
  /** Turns that were given control since the last check that all have parked again. */
  #resumed: Seat[] = [];
  /** How many agents are in R or I. */
  deciding = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  get haveResumed(): boolean {
    return this.#resumed.length > 0;
  }

  startAll(): void {
    const runtime = this.#runtime;
    runtime.due.clear();
    for (const seat of runtime.seats) {
      if (seat.isSilent) {
        seat.stage = 'X';
        runtime.emit({ type: 'stage', agent: seat.id, stage: 'X' });
      } else {
        seat.addCause('start');
        this.#begin(seat);
      }
    }
  }

  /** Starts the turns that the last step called for. An agent that is still deciding keeps its reasons for later. */
  startDue(): void {
    const { due } = this.#runtime;
    if (due.size === 0) return;
    for (const seat of byIndex(due)) {
      if (seat.stage !== 'X') continue;
      due.delete(seat);
      if (!seat.isSilent && seat.nextNews.causes.length > 0) this.#begin(seat, 'turnDue');
    }
  }

  interrupt(seat: Seat, by: AgentId): void {
    this.#waiting.delete(seat);
    seat.addCause('message');
    this.#begin(seat, 'interrupted', by);
  }

  /** Moves everybody in W on to X, unless the world stands still for somebody else. */
  release(): void {
    const runtime = this.#runtime;
    if (this.#waiting.size === 0 || (this.deciding > 0 && runtime.settings.worldStops)) return;
    for (const seat of byIndex(this.#waiting)) {
      this.#move(seat, 'released');
      // Plans that ended while it was deciding are no reason for a turn once it has made new ones.
      const { nextNews } = seat;
      if (runtime.executor.release(seat)) nextNews.causes = nextNews.causes.filter((cause) => cause !== 'plans-ended');
      const restSteps = seat.sleepSteps ?? runtime.episode.task.briefing.idleSteps;
      if (seat.isBusy || restSteps === Infinity) continue;
      seat.restAlarm = runtime.stepClock.set(runtime.step + restSteps, () => runtime.wake(seat, 'idle'));
    }
    this.#waiting.clear();
  }

  /** One of the framework's promises. `arrange` sees to it that `resume` is called later. */
  park<Value>(seat: Seat, arrange: (resume: (value: Value) => void, turn: Turn) => void): Promise<Value> {
    const turn = seat.turn as Turn;
    const { promise, resolve } = deferred<Value>();
    turn.parked++;
    const resume = (value: Value): void => {
      if (seat.turn !== turn) return;
      turn.parked--;
      this.#resumed.push(seat);
      resolve(value);
    };
    arrange(resume, turn);
    return promise;
  }

  /** Call when no microtask is left: by then each turn has ended, or parked on a promise of the framework's. */
  checkParked(): void {
    const runtime = this.#runtime;
    const resumed = this.#resumed;
    this.#resumed = [];
    for (const seat of resumed) {
      if (!seat.turn) continue;
      if (seat.turn.parked === 0) {
        const problem =
          'it awaited something other than agent.decide, ask, hear, pause or run, or never returned. ' +
          'Time is virtual, so a turn cannot wait for timers, files or the network';
        runtime.misuse(seat, 'FOREIGN_AWAIT', problem);
      }
      const circle = seat.turn.listeners.length > 0 && circleFrom(runtime, seat);
      if (circle) runtime.finish('deadlock', circle);
    }
  }

  /** Counts a send, a wait or a pause, so that a turn cannot spin on them for ever either. */
  countSignal(seat: Seat): void {
    const { settings, seats, step } = this.#runtime;
    if (++seat.spentIn(step).signals > settings.maxDecisionsPerStep * (2 * seats.length + 8)) this.storm(seat);
  }

  /** Ends an episode in which agents keep each other deciding and the world never steps. */
  storm(culprit: Seat): never {
    const runtime = this.#runtime;
    const cap = runtime.settings.maxDecisionsPerStep;
    const involved = runtime.seats.filter((seat) => {
      const { turns, requests, signals } = seat.spentIn(runtime.step);
      return seat === culprit || Math.max(turns, requests, signals) > cap / 2;
    });
    const agents = involved.map(({ id }) => id);
    const plugin = runtime.pluginName('pattern');
    const message =
      `message storm in ${plugin}: ${agents.join(', ')} kept deciding at step ${runtime.step}, ` +
      `past the cap of ${cap} decisions a step (maxDecisionsPerStep), and the world never stepped.`;
    return runtime.halt('deadlock', { code: 'MESSAGE_STORM', message, plugin, agents });
  }

  #move(seat: Seat, event: StageEvent): void {
    seat.stage = nextStage(seat.stage, event);
    this.#runtime.emit({ type: 'stage', agent: seat.id, stage: seat.stage });
  }

  #begin(seat: Seat, event?: StageEvent, by?: AgentId): void {
    const runtime = this.#runtime;
    if (event) seat.stage = nextStage(seat.stage, event);
    this.deciding++;
    cancel(seat.restAlarm);
    seat.sleepSteps = undefined;
    seat.news = seat.nextNews;
    seat.nextNews = noNews();
    runtime.emit({ type: 'stage', agent: seat.id, stage: seat.stage, causes: seat.news.causes, by });
    // Every agent of this instant is in its new stage before any turn looks at another.
    runtime.clock.set(runtime.timeMs, () => this.#run(seat));
  }

  #run(seat: Seat): void {
    const runtime = this.#runtime;
    const fail = (error: unknown): void => runtime.fail('pattern', error, seat);
    seat.turn = { parked: 0, calls: 0, listeners: [] };
    this.#views[seat.index] ??= new AgentView(runtime, seat);
    this.#resumed.push(seat);
    try {
      if (++seat.spentIn(runtime.step).turns > runtime.settings.maxDecisionsPerStep) this.storm(seat);
      const result = (this.#views[seat.index] as AgentView).takeTurn(runtime.episode.pattern, runtime.patternOptions);
      Promise.resolve(result)
        .then((plans) => this.#end(seat, plans))
        .catch(fail);
    } catch (error) {
      fail(error);
    }
  }

  #end(seat: Seat, plans: TurnResult): void {
    const runtime = this.#runtime;
    const turn = seat.turn as Turn;
    if (runtime.ending) return;
    if (turn.calls > 0)
      runtime.misuse(seat, 'CALL_NOT_AWAITED', 'it returned without awaiting agent.decide or agent.ask');
    if (plans !== undefined && !Array.isArray(plans)) {
      runtime.misuse(
        seat,
        'BAD_PLANS',
        'it must return a list of plans, such as the `plans` of agent.decide(), or nothing',
      );
    }
    if (!seat.isSilent) for (const plan of plans ?? []) this.#stage(seat, plan);
    for (const listener of turn.listeners) cancel(listener.timeout);
    seat.turn = undefined;
    seat.mailbox = seat.mailbox.filter(({ isHeard, isShown }) => !isHeard && !isShown);
    this.deciding--;
    this.#move(seat, 'decided');
    this.#waiting.add(seat);
    const owed = seat.mailbox.find(({ isOwed }) => isOwed);
    for (const letter of seat.mailbox) letter.isOwed = false;
    if (owed && !seat.isSilent) this.interrupt(seat, owed.message.from);
  }

  #stage(seat: Seat, plan: Plan): void {
    const runtime = this.#runtime;
    const run = runtime.robots.get(plan?.robot);
    if (run?.seat !== seat || !Array.isArray(plan.actions)) {
      const own = seat.robots.map(({ robot }) => robot.id).join(', ');
      const given = JSON.stringify(plan)?.slice(0, 120);
      runtime.misuse(seat, 'BAD_PLANS', `a plan is { robot, actions } for one of ${own}, not ${given}`);
    }
    (run as NonNullable<typeof run>).pending = runtime.cutToLength(plan);
  }
}

function byIndex(seats: ReadonlySet<Seat>): Iterable<Seat> {
  return seats.size > 1 ? [...seats].sort((a, b) => a.index - b.index) : seats;
}

function deferred<Value>(): { promise: Promise<Value>; resolve: (value: Value) => void } {
  let resolve: (value: Value) => void = () => {};
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
