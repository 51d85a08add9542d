import type { Random } from '@teamgraph/core';
import type { Schedule, Verdict } from './forecast.ts';
import type { Members, Staffing } from './staffing.ts';
import type { Workload } from './timings.ts';

export interface Cooling {
  readonly moves: number;
  /** In steps: a move that is this much worse is taken about one time in three. */
  readonly startTemperature: number;
  readonly endTemperature: number;
}

function copyOf({ order, crews }: Schedule): Schedule {
  return { order: order.slice(), crews: crews.slice() };
}

/** Small random changes to a schedule, each of which keeps it valid. */
class Moves {
  readonly #workload: Workload;
  readonly #random: Random;
  readonly #successors: readonly number[][];
  readonly #twins: readonly number[][];

  constructor(workload: Workload, random: Random) {
    const { legs, fleet } = workload;
    this.#workload = workload;
    this.#random = random;
    this.#successors = legs.map((_, leg) => [...legs.keys()].filter((later) => legs[later]?.after.includes(leg)));
    const byType = new Map(fleet.map(({ type }) => [type, [] as number[]]));
    for (const [robot, { type }] of fleet.entries()) byType.get(type)?.push(robot);
    this.#twins = fleet.map(({ type }) => byType.get(type) as number[]);
  }

  change(schedule: Schedule): void {
    const random = this.#random;
    const { order, crews } = schedule;
    const leg = random.integer(order.length);
    const other = random.integer(order.length);
    const [crew, otherCrew] = [crews[leg] as Members, crews[other] as Members];
    const kind = random.next();
    if (kind < 0.15) this.#shift(order, leg, other);
    else if (kind < 0.45) {
      this.#staff(crews, leg, [random.pick(random.pick(this.#staffingOf(leg).candidates)), ...crew]);
      if (kind < 0.35) this.#shift(order, leg, other);
    } else if (kind < 0.5) this.#staff(crews, leg, crew.toSpliced(random.integer(crew.length), 1));
    else if (kind < 0.6) {
      this.#staff(crews, leg, [...otherCrew, ...crew]);
      this.#shift(order, leg, order.indexOf(other));
    } else if (kind < 0.9) {
      const [place, otherPlace] = [order.indexOf(leg), order.indexOf(other)];
      this.#staff(crews, leg, [...otherCrew, ...crew]);
      this.#staff(crews, other, [...crew, ...otherCrew]);
      this.#shift(order, leg, otherPlace);
      this.#shift(order, other, place);
    } else this.#exchangeTails(schedule, order.indexOf(leg), random.pick(crew));
  }

  #staffingOf(leg: number): Staffing {
    return this.#workload.staffings[leg] as Staffing;
  }

  #staff(crews: Members[], leg: number, preferred: Members): void {
    crews[leg] = this.#staffingOf(leg).from(preferred, this.#random) ?? (crews[leg] as Members);
  }

  /** Moves the leg towards a place in the order, as far as its predecessors and successors allow. */
  #shift(order: number[], leg: number, to: number): void {
    let at = order.indexOf(leg);
    const direction = Math.sign(to - at);
    const barriers = (direction < 0 ? this.#workload.legs[leg]?.after : this.#successors[leg]) as readonly number[];
    for (; at !== to && !barriers.includes(order[at + direction] as number); at += direction)
      order[at] = order[at + direction] as number;
    order[at] = leg;
  }

  /** Two robots, mostly of one type, exchange all their work from a place in the order on. */
  #exchangeTails({ order, crews }: Schedule, from: number, robot: number): void {
    const random = this.#random;
    const partner =
      random.next() < 0.5 ? random.pick(this.#twins[robot] as number[]) : random.integer(this.#twins.length);
    for (const leg of order.slice(from)) {
      const crew = crews[leg] as Members;
      if (crew.includes(robot) === crew.includes(partner)) continue;
      const exchanged = crew.map((member) => (member === robot ? partner : member === partner ? robot : member));
      this.#staff(crews, leg, [...exchanged, ...crew]);
    }
  }
}

/** Simulated annealing over the order and the crews. It gives the best schedule that it met, which may be the first. */
export function anneal(
  workload: Workload,
  start: Schedule,
  judge: (schedule: Schedule) => Verdict,
  { moves: count, startTemperature, endTemperature }: Cooling,
  random: Random,
): Schedule {
  const moves = new Moves(workload, random);
  const cooling = (endTemperature / startTemperature) ** (1 / count);
  let current = { schedule: start, verdict: judge(start) };
  let best = current;
  for (let move = 0, temperature = startTemperature; move < count; move++, temperature *= cooling) {
    const schedule = copyOf(current.schedule);
    moves.change(schedule);
    const verdict = judge(schedule);
    if ((verdict.steps - best.verdict.steps || verdict.score - best.verdict.score) < 0) best = { schedule, verdict };
    const loss = verdict.score - current.verdict.score;
    if (loss <= 0 || random.next() < Math.exp(-loss / temperature)) current = { schedule, verdict };
  }
  return best.schedule;
}
