import {
  type Decision,
  definePlanner,
  type Intent,
  isSameIntent,
  type Planner,
  type Random,
  type Request,
  validate,
} from '@teamgraph/core';
import { z } from 'zod';
import { assignJobs } from './assign.ts';
import { chooseWork } from './choose.ts';
import { keepGraph } from './graph-keeping.ts';
import { withMistakes } from './mistakes.ts';
import { whomToNotify } from './notify.ts';
import { Stakes } from './stakes.ts';
import { describeIntents, isSameStatement } from './wording.ts';

export const ruleOptionsSchema = z.strictObject({
  mistakeRate: z.number().min(0).max(1).default(0).describe('Chance of a seeded slip for each job that is planned'),
});

export type RuleOptions = z.input<typeof ruleOptionsSchema>;

function decide(asked: Request, random: Random, mistakeRate: number): Decision {
  const { agent, wants, graph, posts } = asked;
  const assignments = wants.assign && assignJobs(asked, new Stakes(asked), wants.assign);
  const isOwnWord = (intent: Intent): boolean =>
    intent.kind === 'claim'
      ? intent.agent === agent
      : intent.agent === agent || Boolean(wants.assign?.includes(intent.agent));
  const said = asked.intents.filter((intent) => (assignments || intent.kind === 'claim') && isOwnWord(intent));
  // A leader chooses its own work as if its new assignments stood already.
  const request = assignments
    ? {
        ...asked,
        intents: [...asked.intents.filter((intent) => intent.kind === 'claim' || !isOwnWord(intent)), ...assignments],
      }
    : asked;
  const stakes = new Stakes(request);
  const choice = chooseWork(request, stakes);
  const { plans, works } = mistakeRate > 0 ? withMistakes(choice, request, mistakeRate, random) : choice;
  const claims = works.map(({ job, robots }): Intent => ({ kind: 'claim', job: job.id, agent, robots }));
  const standing = [...claims, ...(assignments ?? [])];
  const words = (): { text: string; intents: Intent[] } => {
    const dropped = said.filter((old) => !standing.some((intent) => isSameIntent(intent, old)));
    const intents = [...dropped.map(({ job, agent }): Intent => ({ kind: 'release', job, agent })), ...standing];
    return { text: describeIntents(intents), intents };
  };
  const hasNews = posts && (!isSameStatement(said, standing) || !posts.some(({ author }) => author === agent));
  const notify = whomToNotify(request, assignments ? new Stakes(asked) : stakes, works, assignments ?? []);
  return {
    plans: wants.plans ? plans : undefined,
    message: wants.message === undefined ? undefined : words(),
    graphCalls: graph && keepGraph(request, graph, claims, assignments),
    post: hasNews ? words() : undefined,
    notify: notify.length > 0 ? notify : undefined,
  };
}

/** The planner that needs no model. It reads only the request, and so treats every pattern alike. */
export function rulePlanner(options: RuleOptions = {}): Planner {
  const { mistakeRate } = validate(ruleOptionsSchema, options);
  return definePlanner({
    name: 'rules',
    version: 1,
    settings: { mistakeRate },
    plan: (request, { random }) =>
      request.question
        ? { answer: request.question.rule(request, random, mistakeRate) }
        : { decision: decide(request, random, mistakeRate) },
  });
}
