import type { Action } from '../contracts/action.ts';
import type { WorldContext } from '../contracts/environment.ts';
import type { Fact } from '../contracts/fact.ts';
import type { RobotId } from '../contracts/json.ts';
import type { Job, Observation } from '../contracts/observation.ts';
import { observationOf } from './observation.ts';

const PLACE_FACT = 'place';

/** Where hidden jobs may be, and how a robot gets there. */
export interface SearchRules {
  readonly places: readonly string[];
  visit(place: string): Action;
}

/** Which places each team knows to have been searched, and the jobs of searching the others. */
export class Search {
  readonly #context: WorldContext;
  readonly #rules: SearchRules;
  /** For each team and place, when it was last searched. */
  readonly #steps: readonly Map<string, number>[];

  constructor(context: WorldContext, rules: SearchRules) {
    this.#context = context;
    this.#rules = rules;
    this.#steps = context.teams.map(() => new Map());
  }

  /** Whether it was news. A search from before `sinceStep`, when the last hidden job arrived, counts for nothing. */
  note(team: number, place: string, step: number, sinceStep: number): boolean {
    const isNews =
      this.#rules.places.includes(place) && step >= sinceStep && (this.#steps[team]?.get(place) ?? -1) < sinceStep;
    if (isNews) this.#steps[team]?.set(place, step);
    return isNews;
  }

  learn(team: number, { kind, subject, step }: Fact, sinceStep: number): boolean {
    return kind === PLACE_FACT && this.note(team, subject, step, sinceStep);
  }

  facts(team: number): Fact[] {
    return [...(this.#steps[team] ?? [])].map(([subject, step]) => ({
      kind: PLACE_FACT,
      subject,
      step,
      value: 'searched',
      text: `${subject} is searched`,
    }));
  }

  /** An observation of nothing but the search. If word of a find was lost, the team searches every place again. */
  observe(
    team: number,
    inner: Observation,
    sinceStep: number,
    duration: (robot: RobotId, action: Action) => number,
  ): Observation {
    const { places, visit } = this.#rules;
    const steps = this.#steps[team] as Map<string, number>;
    const isOpen = (place: string): boolean => (steps.get(place) ?? -1) < sinceStep;
    if (!places.some(isOpen)) steps.clear();
    const own = this.#context.teams[team] ?? [];
    const roles = [{ name: 'searcher', robotTypes: [...new Set(this.#context.robots.map(({ type }) => type))] }];
    const trips = new Map(
      places
        .filter(isOpen)
        .map((place) => [
          `search:${place}`,
          { place, steps: new Map(own.map(({ id }) => [id, duration(id, visit(place))])) },
        ]),
    );
    return observationOf({
      jobs: [...trips].map(([id, { place }]): Job => ({ id, goal: `search ${place}`, roles, uses: [id], after: [] })),
      robots: own.flatMap(({ id }) => inner.robot(id) ?? []),
      actionsFor({ id }, robot) {
        const trip = trips.get(id);
        return (
          trip && [{ action: visit(trip.place), steps: trip.steps.get(robot.id) ?? Math.max(...trip.steps.values()) }]
        );
      },
    });
  }
}
