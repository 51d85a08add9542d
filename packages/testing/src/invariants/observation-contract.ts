import { type Briefing, type Job, type Observation, type Robot, unknownName } from '@teamgraph/core';

/** Drafts are tried on this many jobs of an observation, so that a check's cost does not grow with their square. */
const MAX_DRAFTED_JOBS = 4;

function jobProblem(job: Job, earlier: ReadonlySet<string>, observation: Observation, briefing: Briefing): string {
  const types = briefing.robotTypes.map(({ name }) => name);
  const strangeType = job.roles.flatMap(({ robotTypes }) => robotTypes).find((type) => !types.includes(type));
  const misplaced = job.after.find((id) => !earlier.has(id));
  if (earlier.has(job.id)) return 'is listed twice';
  if (observation.job(job.id)?.id !== job.id) return 'is listed, but job() does not find it';
  if (strangeType !== undefined) return `has a role for an ${unknownName('robot type', strangeType, types)}`;
  if (misplaced === undefined) return '';
  return `comes after "${misplaced}", which is not listed before it; "after" holds only unfinished jobs`;
}

/** What is wrong with the way that an observation's jobs and robots hang together, if anything. */
export function listingProblem(
  observation: Observation,
  own: readonly Robot[],
  briefing: Briefing,
): string | undefined {
  const earlier = new Set<string>();
  for (const job of observation.jobs) {
    const problem = jobProblem(job, earlier, observation, briefing);
    if (problem) return `job "${job.id}" ${problem}`;
    earlier.add(job.id);
  }
  const missing = own.find(({ id }) => observation.robot(id)?.id !== id);
  return missing && `robot("${missing.id}") gives no report of the team’s own robot`;
}

/** Lays the first ready jobs on the team's own robots, each on a fresh draft. */
export function draftProblem(observation: Observation, own: readonly Robot[]): string | undefined {
  for (const job of observation.jobs.filter(({ after }) => after.length === 0).slice(0, MAX_DRAFTED_JOBS)) {
    const crew: (string | null)[] = [];
    for (const { robotTypes } of job.roles) {
      crew.push(own.find(({ id, type }) => robotTypes.includes(type) && !crew.includes(id))?.id ?? null);
    }
    if (crew.every((robot) => robot === null)) continue;
    const draft = observation.draft({ waits: 'timed' });
    const call = `("${job.id}", [${crew.join(', ')}])`;
    const cost = draft.cost(job, crew);
    if (typeof cost !== 'number' || !(cost >= 0)) return `cost${call} is ${cost}, not a number of steps or Infinity`;
    if (draft.cost(job, crew) !== cost) return `cost${call} changed the draft, which only add() may do`;
    if (cost === Infinity) continue;
    for (const { robot, startStep, endStep } of draft.add(job, crew)) {
      if (!crew.includes(robot)) return `add${call} gave an action to ${robot}, which is not in the crew`;
      if (!(startStep >= 0 && endStep >= startStep))
        return `add${call} gave an action steps ${startStep} to ${endStep}`;
    }
  }
  return undefined;
}
