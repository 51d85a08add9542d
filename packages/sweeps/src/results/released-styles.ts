import type { MetricStyles } from '@teamgraph/statistics';

/** Rows of release 0.1.0 do not say how their environment's metrics are shown. These were built in then. */
export const RELEASED_STYLES: Readonly<Record<string, MetricStyles>> = {
  rescue: {
    timeToRescue: { heading: 'To rescue', description: 'time to rescue (steps)', better: 'lower' },
    timeToPickup: { heading: 'To pickup', description: 'time to pickup (steps)', better: 'lower' },
  },
};
