import {
  type Agent,
  type AgentId,
  countDoable,
  crewAmong,
  type Intent,
  type Job,
  type JobId,
  type Peer,
  type Recipients,
  type Request,
  thingsOf,
  undoableAssignments,
} from '@teamgraph/core';

/** What an agent knows. In a question's `rule`, the request serves as well. */
export type Knowing = Pick<Agent | Request, 'observation' | 'intents' | 'robots' | 'roster' | 'loop'>;

/** The jobs that could start now and that nobody is known to have claimed or been given. Background work is left out. */
export function openJobs({ observation, intents }: Knowing): Job[] {
  const spokenFor = new Set(intents.flatMap(({ job }) => observation.job(job) ?? []).flatMap(thingsOf));
  return observation.jobs.filter(
    (job) => !job.background && job.after.length === 0 && !thingsOf(job).some((thing) => spokenFor.has(thing)),
  );
}

/** Steps in which the agent's robots that have no plan could do the job; `Infinity` if they cannot. */
export function stepsToDo({ observation, robots, loop }: Knowing, job: Job): number {
  const free = robots.filter(({ broken, outOfContact, actions }) => !broken && !outOfContact && actions.length === 0);
  return crewAmong(observation.draft({ waits: loop.waits }), job, free)?.cost ?? Infinity;
}

/**
 * Intents that give an agent the job and the later ones on the same objects, such as the rest of a cargo's route, up to
 * the first that its robots could not do.
 */
export function assignmentOf({ observation, roster, loop }: Knowing, job: Job, to: Peer | AgentId): Intent[] {
  const agent = typeof to === 'string' ? to : to.id;
  const things = thingsOf(job);
  const related = observation.jobs.filter((other) => thingsOf(other).some((thing) => things.includes(thing)));
  const later = related.slice(related.findIndex(({ id }) => id === job.id) + 1);
  const draft = observation.draft({ waits: loop.waits });
  const jobs = [job, ...later];
  const count = countDoable(draft, jobs, roster.team(agent)?.robots ?? []);
  return jobs.slice(0, Math.max(1, count)).map(({ id }) => ({ kind: 'assign', job: id, agent }));
}

/**
 * Gives up the agent's assignments that are ready but that its working robots cannot do, with the later ones on the
 * same objects, and tells `to`. Until then, nobody else would touch those objects.
 */
export function releaseUndoable(agent: Agent, to: Recipients): void {
  const intents = undoableAssignments(agent, agent.id).map(
    ({ job }): Intent => ({ kind: 'release', job, agent: agent.id }),
  );
  if (intents.length === 0) return;
  agent.adopt(intents);
  agent.send(to, { text: `My robots cannot do ${intents.map(({ job }) => job).join(', ')}.`, intents });
}

/** The unfinished jobs that the agent has been given, predecessors first. */
export function assignedJobs({ id, intents, observation }: Agent): Job[] {
  const own = new Set(intents.filter(({ kind, agent }) => kind === 'assign' && agent === id).map(({ job }) => job));
  return observation.jobs.filter((job) => own.has(job.id));
}

/**
 * A `focus` for `decide`: the agent's assignments, then background work for robots that are left over, the cheapest
 * first. Without that, nobody would search in a world whose jobs must first be found.
 */
export function ownFocus(agent: Agent): JobId[] {
  const background = agent.observation.jobs.filter((job) => job.background);
  const costed = background.map((job) => ({ job, steps: Math.min(stepsToDo(agent, job), Number.MAX_VALUE) }));
  const jobs = [...assignedJobs(agent), ...costed.sort((a, b) => a.steps - b.steps).map(({ job }) => job)];
  return [...new Set(jobs.map(({ id }) => id))];
}
