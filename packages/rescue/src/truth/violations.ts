import type { Region } from '../city/city.ts';
import type { Check, Scenario } from '../scenario/scenario.ts';
import type { Pilot } from './pilot.ts';

/** How long a report in a priority area may wait for a robot that is on its way elsewhere. A planner needs a moment. */
const PRIORITY_GRACE_STEPS = 5;

/** What is wrong at this step, in words that stay the same for as long as it is. */
function breachesOf(check: Check, pilots: readonly Pilot[], bases: readonly Region[]): string[] {
  const working = pilots.filter(({ robot: { pose } }) => !pose.broken && (check.flies ?? pose.flies) === pose.flies);
  const poses = working.map(({ robot }) => robot.pose);
  switch (check.rule) {
    case 'keep-out':
      return poses.filter(({ at }) => check.regions.has(at)).map(({ id }) => `${id} is in the area`);
    case 'reserve': {
      const isKept = poses.filter(({ at }) => bases.includes(at)).length >= Math.min(check.count, poses.length);
      return isKept ? [] : [`fewer than ${check.count} in reserve`];
    }
    case 'priority': {
      const sought = new Set(pilots.map(({ fetching }) => fetching?.id));
      const elsewhere = working.filter(({ fetching }) => fetching && !check.regions.has(fetching.region));
      return elsewhere.flatMap(({ robot: { map } }) =>
        map.reports
          .all()
          .filter(({ id, region }) => check.regions.has(region) && !sought.has(id))
          .filter(({ escortedBy, missingStep }) => escortedBy === undefined && missingStep === undefined)
          .filter(({ region }) => Number.isFinite(map.routes.escortSteps(region)))
          .map(({ id }) => `${id} waits while others are fetched`),
      );
    }
  }
}

/** Holds the robots to a scenario's `checks`. Call it after every step; a breach counts once, however long it lasts. */
export function watchChecks(
  { checks, safeZones }: Scenario,
  start: Region,
  pilots: readonly Pilot[],
  record: (rule: Check['rule'], breach: string) => void,
): (step: number) => void {
  const bases = [start, ...safeZones];
  const watched = checks.map((check) => ({ check, sinceSteps: new Map<string, number>() }));
  return (step) => {
    for (const watch of watched) {
      const { check, sinceSteps } = watch;
      const breaches = step >= check.fromStep && step <= check.untilStep ? breachesOf(check, pilots, bases) : [];
      watch.sinceSteps = new Map(breaches.map((breach) => [breach, sinceSteps.get(breach) ?? step]));
      const graceSteps = check.rule === 'priority' ? PRIORITY_GRACE_STEPS : 0;
      for (const [breach, sinceStep] of watch.sinceSteps)
        if (step - sinceStep === graceSteps) record(check.rule, breach);
    }
  };
}
