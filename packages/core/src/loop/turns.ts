import type { Plan } from '../contracts/action.ts';
import type { AgentId } from '../contracts/json.ts';
import type { TurnResult } from '../contracts/pattern.ts';
import { AgentView } from './agent-view.ts';
import { circleFrom, onlyListens } from './deadlock.ts';
import type { Runtime } from './runtime.ts';
import { noNews, type Parked, type Seat, type Turn } from './seat.ts';
import { SeatSet } from './seat-set.ts';
import { nextStage, type StageEvent } from './stage-machine.ts';
import { cancel } from './timeline.ts';

/** Moves agents through R, W, X and I, and runs the pattern's turns. */
export class Turns {
  readonly #runtime: Runtime;
  readonly #views: AgentView[] = [];
  /** Those that came into W, and may have been interrupted since. */
  readonly #waiting = new SeatSet();
  /** Turns that were given control since the last check that all have parked again. */
  readonly #resumed: Seat[] = [];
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
    runtime.due.take();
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
    if (due.isEmpty) return;
    for (const seat of due.take()) {
      if (seat.stage !== 'X') due.add(seat);
      else if (!seat.isSilent && seat.nextNews.causes.length > 0) this.#begin(seat, 'turnDue');
    }
  }

  interrupt(seat: Seat, by: AgentId): void {
    seat.addCause('message');
    this.#begin(seat, 'interrupted', by);
  }

  /** Moves everybody in W on to X, unless the world stands still for somebody else. */
  release(): void {
    const runtime = this.#runtime;
    if (this.#waiting.isEmpty || (this.deciding > 0 && runtime.settings.worldStops)) return;
    for (const seat of this.#waiting.take()) {
      if (seat.stage !== 'W') continue;
      this.#move(seat, 'released');
      // Plans that ended while it was deciding are no reason for a turn once it has made new ones.
      if (runtime.executor.release(seat)) seat.dropCause('plans-ended');
      const restSteps = seat.sleepSteps ?? runtime.episode.task.briefing.idleSteps;
      if (!seat.isBusy && restSteps !== Infinity) this.#rest(seat, restSteps);
    }
  }

  #rest(seat: Seat, steps: number): void {
    const runtime = this.#runtime;
    seat.restAlarm = runtime.stepClock.set(runtime.step + steps, () => runtime.wake(seat, 'idle'));
  }

  /** Gives control back to a turn, unless it has ended without waiting for this. */
  resume<Value>({ seat, turn, resolve }: Parked<Value>, value: Value): void {
    if (seat.turn !== turn) return;
    turn.parked--;
    this.#resumed.push(seat);
    resolve(value);
  }

  /** Call when no microtask is left: by then each turn has ended, or parked on a promise of the framework's. */
  checkParked(): void {
    const runtime = this.#runtime;
    for (const seat of this.#resumed) {
      if (!seat.turn) continue;
      if (seat.turn.parked === 0) {
        const problem =
          'it awaited something other than agent.decide, ask, hear, pause or run, or never returned. ' +
          'Time is virtual, so a turn cannot wait for timers, files or the network';
        runtime.misuse(seat, 'FOREIGN_AWAIT', problem);
      }
      const circle = onlyListens(seat.turn) && circleFrom(runtime, seat);
      if (circle) runtime.finish('deadlock', circle);
    }
    while (this.#resumed.length > 0) this.#resumed.pop();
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
    const { timeMs, step } = this.#runtime;
    this.#runtime.record({ type: 'stage', agent: seat.id, stage: seat.stage, timeMs, step });
  }

  #begin(seat: Seat, event?: StageEvent, by?: AgentId): void {
    const runtime = this.#runtime;
    if (event) seat.stage = nextStage(seat.stage, event);
    this.deciding++;
    cancel(seat.restAlarm);
    seat.sleepSteps = undefined;
    seat.news = seat.nextNews;
    seat.nextNews = noNews();
    const { timeMs, step } = runtime;
    runtime.record({ type: 'stage', agent: seat.id, stage: seat.stage, causes: seat.news.causes, by, timeMs, step });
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
      Promise.resolve(result).then((plans) => {
        try {
          this.#end(seat, plans);
        } catch (error) {
          fail(error);
        }
      }, fail);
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
    if (plans && !seat.isSilent) for (const plan of plans) this.#stage(seat, plan);
    for (const listener of turn.listeners) cancel(listener.timeout);
    seat.turn = undefined;
    const owed = seat.tidyMailbox();
    this.deciding--;
    this.#move(seat, 'decided');
    this.#waiting.add(seat);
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
