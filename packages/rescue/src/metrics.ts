import { defineMetric, type Metric } from '@teamgraph/core';

/** The data of a world event about a group. Traces of release 0.1.0 have no `deadlineSteps`. */
interface GroupEvent {
  readonly size: number;
  readonly afterSteps: number;
  readonly deadlineSteps?: number;
}

interface Sums {
  readonly people: number;
  readonly personSteps: number;
}

/** Sums what each kind of world event adds to the people counted and to their steps. */
function sumOverGroups(
  name: string,
  terms: Readonly<Record<string, (group: GroupEvent) => Sums>>,
  result: (sums: Sums) => number | null,
): Metric {
  return defineMetric<Sums>({
    name,
    start: () => ({ people: 0, personSteps: 0 }),
    fold(sums, event) {
      const term = event.type === 'world' && terms[event.name]?.(event.data as unknown as GroupEvent);
      return term ? { people: sums.people + term.people, personSteps: sums.personSteps + term.personSteps } : sums;
    },
    result,
  });
}

const elapsed = ({ size, afterSteps }: GroupEvent): Sums => ({ people: size, personSteps: size * afterSteps });
const meanSteps = ({ people, personSteps }: Sums): number | null =>
  Number.isFinite(personSteps / people) ? personSteps / people : null;

const shownAs = (heading: string, description: string, metric: Metric): Metric => ({
  ...metric,
  style: { heading, description, better: 'lower' },
});

export const rescueMetrics: readonly Metric[] = [
  shownAs('To rescue', 'time to rescue (steps)', sumOverGroups('timeToRescue', { rescued: elapsed }, meanSteps)),
  // Everybody is charged the deadline on appearing, and a rescue gives back what was left of it.
  shownAs(
    'Penalised',
    'time to rescue, with the unrescued charged their deadline (steps)',
    sumOverGroups(
      'penalisedTimeToRescue',
      {
        appeared: ({ size, deadlineSteps = Number.NaN }) => ({ people: size, personSteps: size * deadlineSteps }),
        rescued: ({ size, afterSteps, deadlineSteps = 0 }) => ({
          people: 0,
          personSteps: size * (afterSteps - deadlineSteps),
        }),
      },
      meanSteps,
    ),
  ),
  shownAs('To pickup', 'time to pickup (steps)', sumOverGroups('timeToPickup', { 'picked-up': elapsed }, meanSteps)),
  sumOverGroups('peopleLost', { lost: elapsed }, ({ people }) => people),
  // Null in a scenario that has no checks, where a zero would claim that rules were kept.
  defineMetric<number | null>({
    name: 'violations',
    style: { heading: 'Violations', description: 'breaches of the mission’s rules', better: 'lower' },
    start: () => null,
    fold(count, event) {
      if (event.type !== 'world') return count;
      return event.name === 'checks' ? 0 : event.name === 'violation' ? (count ?? 0) + 1 : count;
    },
  }),
];
