import { defineMetric, type Metric } from '@teamgraph/core';

interface Tally {
  people: number;
  personSteps: number;
}

/** Counts the people in the world events of one name, and how long after their appearance those came. */
function tally(name: string, eventName: string, result: (state: Tally) => number | null): Metric {
  return defineMetric<Tally>({
    name,
    start: () => ({ people: 0, personSteps: 0 }),
    fold(state, event) {
      if (event.type !== 'world' || event.name !== eventName) return state;
      const { size, afterSteps } = event.data as { size: number; afterSteps: number };
      return { people: state.people + size, personSteps: state.personSteps + size * afterSteps };
    },
    result,
  });
}

const meanSteps = ({ people, personSteps }: Tally): number | null => (people > 0 ? personSteps / people : null);

export const rescueMetrics: readonly Metric[] = [
  tally('timeToRescue', 'rescued', meanSteps),
  tally('timeToPickup', 'picked-up', meanSteps),
  tally('peopleLost', 'lost', ({ people }) => people),
];
