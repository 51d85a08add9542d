import type { ActionDefinition } from '../../contracts/action.ts';
import type { Robot } from '../../contracts/briefing.ts';
import type { Observation } from '../../contracts/observation.ts';
import type { Roster } from '../../contracts/planner.ts';
import { observationData } from '../../request-data.ts';

export interface SnapshotTerms {
  readonly roster: Roster;
  readonly ownRobots: readonly Robot[];
  /** The world's own. */
  readonly actions: readonly ActionDefinition[];
  /** Whether the world is still as it was observed. */
  readonly isCurrent: () => boolean;
}

/** An observation with some members replaced. Those that a world has added for its own use are kept. */
export function overlaid(observation: Observation, members: object): Observation {
  return new Proxy(members, {
    get(_, key) {
      const source = Object.hasOwn(members, key) ? members : observation;
      const value = Reflect.get(source, key);
      return typeof value === 'function' && key !== 'constructor' ? value.bind(source) : value;
    },
    has: (_, key) => key in members || key in observation,
    getPrototypeOf: () => Object.getPrototypeOf(observation),
  }) as Observation;
}

/** Copies of the facts of an observation that cannot hold still by itself. */
function copiedFacts(
  live: Observation,
  { roster, ownRobots, actions, isCurrent }: SnapshotTerms,
): Partial<Observation> {
  const jobs = new Map(live.jobs.map((job) => [job.id, { ...job }]));
  const reports = new Map(
    roster.teams.flatMap(({ robots }) => robots.map(({ id }) => [id, structuredClone(live.robot(id))])),
  );
  const sections = live.describe().map((section) => ({ ...section }));
  const choices = new Map<string, readonly string[]>();
  for (const { id, type } of live.choices ? ownRobots : []) {
    for (const action of actions.filter(({ robotTypes }) => robotTypes?.includes(type) ?? true)) {
      for (const [name, { kind }] of Object.entries(action.arguments)) {
        if (kind !== 'integer')
          choices.set(`${id} ${action.name} ${name}`, [...(live.choices?.(id, action.name, name) ?? [])]);
      }
    }
  }
  return {
    jobs: [...jobs.values()],
    job: (id) => jobs.get(id) ?? (isCurrent() ? live.job(id) : undefined),
    facts: live.facts?.slice(),
    robot: (id) => reports.get(id),
    describe: (focus, options) => (isCurrent() ? live.describe(focus, options) : sections),
    choices:
      live.choices &&
      ((robot, action, name, focus) =>
        (isCurrent() ? live.choices?.(robot, action, name, focus) : choices.get(`${robot} ${action} ${name}`)) ?? []),
  };
}

/** An observation that keeps its facts when the world moves on, and gives them to `JSON.stringify`. */
export function snapshotOf(live: Observation, terms: SnapshotTerms): Observation {
  const toJSON = (): object => observationData(snapshot, terms.roster);
  const snapshot: Observation = live.snapshot
    ? overlaid(live.snapshot(), { toJSON })
    : overlaid(live, { ...copiedFacts(live, terms), toJSON });
  return snapshot;
}
