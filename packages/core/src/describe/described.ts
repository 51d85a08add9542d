// With `knowledge: described` a model sees no job ids, crews or dependency list. It names work by its objects.
import type { JobId } from '../contracts/json.ts';
import type { Intent } from '../contracts/message.ts';
import type { Job } from '../contracts/observation.ts';
import type { Request } from '../contracts/planner.ts';
import { thingsOf } from '../crews.ts';
import { scopeOf } from './scope.ts';

/** In an intent on a task of the graph, the task itself in place of a job. */
export const THIS_TASK = 'this';

export function isDescribed({ knowledge }: Request): boolean {
  return knowledge === 'described';
}

/** What a model calls these jobs: their ids, or the objects of those that are still open. */
export function namesOf(ids: readonly JobId[], request: Request): string[] {
  if (!isDescribed(request)) return [...ids];
  const names = ids.flatMap((id) => {
    const job = request.observation.job(id);
    if (id === THIS_TASK && !job) return id;
    return job && !job.background ? thingsOf(job) : [];
  });
  return [...new Set(names)];
}

/** The jobs that a model means by one of `namesOf`. */
export function jobsNamed(name: string, request: Request): JobId[] {
  if (!isDescribed(request) || name === THIS_TASK) return [name];
  return scopeOf(request).jobs.flatMap((job) => (thingsOf(job).includes(name) ? job.id : []));
}

export function withNames(intents: readonly Intent[], request: Request): readonly Intent[] {
  return intents.flatMap((intent) => namesOf([intent.job], request).map((job) => ({ ...intent, job })));
}

/** A sentence for each run of jobs that follow one another. */
export function describeInWords(jobs: readonly Job[], { observation }: Request): string[] {
  const wordsFor = (job: Job): string => observation.wordsFor?.(job) ?? job.goal;
  const sentences: { text: string; last: JobId }[] = [];
  for (const job of jobs.filter(({ background }) => !background)) {
    const { id, after, deadlineStep } = job;
    const goal = `${wordsFor(job)}${deadlineStep === undefined ? '' : ` by step ${deadlineStep}`}`;
    const run = after.length === 1 ? sentences.find(({ last }) => last === after[0]) : undefined;
    const earlier = after.flatMap((other) => observation.job(other) ?? []).map(wordsFor);
    if (run) Object.assign(run, { text: `${run.text}, and after that ${goal}`, last: id });
    else if (earlier.length === 0) sentences.push({ text: `See to it that ${goal}`, last: id });
    else sentences.push({ text: `Once ${earlier.join(' and ')}, see to it that ${goal}`, last: id });
  }
  return sentences.map(({ text }) => `${text}.`);
}
