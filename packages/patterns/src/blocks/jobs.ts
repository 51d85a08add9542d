import {
  type Agent,
  type AgentId,
  crewAmong,
  type Intent,
  type Job,
  type JobId,
  type Request,
  thingsOf,
} from '@teamgraph/core';

/** What an agent knows. In a question's `rule`, the request serves as well. */
export type Knowing = Pick<Agent | Request, 'observation' | 'intents' | 'robots' | 'loop'>;

/** The jobs that could start now and that nobody is known to have claimed or been given. Background work is left out. */
export function openJobs({ observation, intents }: Knowing): Job[] {
  const spokenFor = new Set(intents.flatMap(({ job }) => observation.job(job) ?? []).flatMap(thingsOf));
  return observation.jobs.filter(
    (job) => !job.background && job.after.length === 0 && !thingsOf(job).some((thing) => spokenFor.has(thing)),
  );
}

/** Steps in which the agent's robots that have no plan could do the job; `Infinity` if they cannot. */
export function stepsToDo({ observation, robots, loop }: Knowing, job: Job): number {
  const free = robots.filter(({ broken, actions }) => !broken && actions.length === 0);
  return crewAmong(observation.draft({ waits: loop.waits }), job, free)?.cost ?? Infinity;
}

/** Intents that give an agent the job and the later ones on the same objects, such as the rest of a cargo's route. */
export function assignmentOf({ observation }: Knowing, job: Job, agent: AgentId): Intent[] {
  const things = thingsOf(job);
  const related = observation.jobs.filter((other) => thingsOf(other).some((thing) => things.includes(thing)));
  return related.map(({ id }) => ({ kind: 'assign', job: id, agent }));
}

/** The unfinished jobs that the agent has been given, in an order that suits `focus`. */
export function assignedJobs(agent: Agent): JobId[] {
  const own = new Set(
    agent.intents.filter((it) => it.kind === 'assign' && it.agent === agent.id).map(({ job }) => job),
  );
  return agent.observation.jobs.map(({ id }) => id).filter((id) => own.has(id));
}
