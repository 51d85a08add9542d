import type { Action, Briefing } from '@teamgraph/core';
import { type Problem, patienceSteps, SKILLS } from './problem.ts';

export function goTo(place: string): Action {
  return { do: 'go_to', place };
}

export function work(job: string): Action {
  return { do: 'work', job };
}

export function briefingFor(problem: Problem, types: readonly string[]): Briefing {
  const idleSteps = patienceSteps(problem);
  return {
    mission: 'Do every job, and have every robot at the place called end as early as possible.',
    rules: [
      'Each job has a place of the same name, a working time, and the skills that it needs. A skill is a letter.',
      'A job starts once its predecessors are done and robots that together have its skills are at work there. One robot may bring several skills, and a crew may come from several teams.',
      `A robot at work waits up to ${idleSteps} steps for the job to start, and then fails with NO_CREW.`,
      'A trip or a job that has begun is always finished first, even if the robot gets a new plan.',
      'Robots go to end by themselves once their team knows that every job has started, or once every job is done. A robot that is no longer needed saves time by going earlier.',
    ],
    robotTypes: [...new Set(types)].map((name) => ({
      name,
      description: `Skills: ${[...SKILLS].filter((skill) => name.includes(skill)).join(', ') || 'none'}.`,
      idPrefix: 'robot',
    })),
    actions: [
      { name: 'go_to', description: 'Travel to a job’s place, or to end.', arguments: { place: { kind: 'id' } } },
      {
        name: 'work',
        description: 'Join the crew of the job at whose place it is, until the job is done.',
        arguments: { job: { kind: 'id' } },
      },
    ],
    stepSeconds: 1,
    idleSteps,
  };
}
