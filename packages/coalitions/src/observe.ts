import {
  type Fact,
  type Job,
  type JobId,
  type Observation,
  observationOf,
  type Places,
  type Plan,
  type Section,
} from '@teamgraph/core';
import { goTo } from './briefing.ts';
import { CoalitionDraft, type Mission, type Outlook } from './draft.ts';
import { type JobSite, jobsNear, type Site, stepsBetween } from './problem.ts';
import { pointAt } from './state.ts';

/** The job as agents know it. Its roles are its skills, each open to the fleet's types that have it. */
export function jobAt({ id, skills, workSteps, after, point }: JobSite, types: readonly string[]): Job {
  return {
    id,
    goal: `${workSteps} steps of work at (${point.join(', ')})`,
    roles: skills.map((skill) => ({
      name: `skill ${skill}`,
      robotTypes: types.filter((type) => type.includes(skill)),
    })),
    sharedRoles: true,
    uses: [id],
    after,
  };
}

/** A model is shown travel times to this many places, so that a prompt does not grow with the square of the jobs. */
const MAX_TRIPS_SHOWN = 8;

function describe({ problem, places }: Mission, { step, robots, shifts }: Outlook, jobs: readonly Job[]): Section[] {
  const open = new Set(jobs.filter(({ id }) => !shifts.has(id)).map(({ id }) => places.get(id) as Site));
  const tripsFrom = (from: Site): string => {
    const steps = (to: Site): number => stepsBetween(problem, from, to);
    const nearest: Site[] = [];
    for (const to of jobsNear(problem, from)) if (open.has(to) && nearest.push(to) === MAX_TRIPS_SHOWN) break;
    return `from ${from.id}: ${[...nearest, problem.end].map((to) => `${to.id} ${steps(to)}`).join(', ')}`;
  };
  const origins = new Set([...[...robots.values()].map(({ place }) => place), ...open]);
  const travelling = [...robots].filter(([, { trip, freeStep }]) => trip && freeStep > step);
  const underWay = [
    ...travelling.map(([id, { place, freeStep }]) => `${id} reaches ${place.id} in ${freeStep - step} steps`),
    ...[...shifts].map(([id, { crew, endStep }]) => `${id} ends in ${endStep - step} steps, with ${crew.join(', ')}`),
  ];
  return [
    { title: 'Under way', text: underWay.join('\n') },
    { title: 'Steps to the nearest open jobs, and to end', text: [...origins].map(tripsFrom).join('\n') },
  ];
}

function dryRun({ places, jobs, types }: Mission, { robots }: Outlook, plans: readonly Plan[]): string[] {
  return plans.flatMap(({ robot, actions }) => {
    let at = robots.get(robot)?.place.id;
    for (const action of actions) {
      if (action.do === 'go_to') at = String(action.place);
      if (at !== undefined && !places.has(at)) return `${robot}: there is no place ${at}`;
      if (action.do !== 'work') continue;
      const job = jobs.get(String(action.job));
      if (!job) return `${robot}: there is no job ${action.job}`;
      if (at !== undefined && at !== job.id) return `${robot}: it must go to ${job.id} before it can work there`;
      if (!job.skills.some((skill) => types.get(robot)?.includes(skill)))
        return `${robot}: it has no skill that ${job.id} needs`;
    }
    return [];
  });
}

/** Every place can be reached from every other, and none needs looking at. */
function placesOf({ problem, places }: Mission, step: number): Places {
  const ids = [...places.keys()];
  return {
    ids,
    neighbours: (place) => ids.filter((id) => id !== place),
    travelSteps(_robot, from, to) {
      const [origin, goal] = [places.get(from), places.get(to)];
      return origin && goal ? stepsBetween(problem, origin, goal) : Infinity;
    },
    lastSeenStep: () => step,
    visit: (_robot, place) => goTo(place),
  };
}

/** It reads only copies, and so is its own snapshot. */
export function observe(
  mission: Mission,
  outlook: Outlook,
  unfinished: readonly Job[],
  facts: readonly Fact[] | undefined,
): Observation {
  const { step, robots, shifts } = outlook;
  const jobs = unfinished.map((job) => (shifts.has(job.id) ? { ...job, heldBy: shifts.get(job.id)?.crew } : job));
  const inFocus = (focus: readonly JobId[] | undefined): Job[] => jobs.filter(({ id }) => focus?.includes(id) ?? true);
  const observation: Observation = {
    ...observationOf({
      jobs,
      robots: [...robots].map(([id, whereabouts]) => ({
        id,
        place: whereabouts.place.id,
        positionMetres: pointAt(whereabouts, step),
      })),
      actionsFor: () => undefined,
      describe: (focus) => describe(mission, outlook, inFocus(focus)),
      choices: (_robot, action, _argument, focus) => [
        ...inFocus(focus).map(({ id }) => id),
        ...(action === 'go_to' ? [mission.problem.end.id] : []),
      ],
      dryRun: (plans) => dryRun(mission, outlook, plans),
    }),
    facts,
    places: placesOf(mission, step),
    draft: ({ reports }) => new CoalitionDraft(mission, outlook, reports),
    snapshot: () => observation,
  };
  return observation;
}
