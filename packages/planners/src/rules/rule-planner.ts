import {
  type Decision,
  definePlanner,
  type Intent,
  isAtJobLevel,
  mapped,
  type Planner,
  type Request,
  undoableAssignments,
  validate,
} from '@teamgraph/core';
import { z } from 'zod';
import { assignJobs } from './assign.ts';
import { type Choice, chooseWork } from './choose.ts';
import { Claims } from './claims.ts';
import { keepGraph } from './graph-keeping.ts';
import { withMistakes } from './mistakes.ts';
import { whomToNotify } from './notify.ts';
import { isSameStatement, statement } from './wording.ts';

export const ruleOptionsSchema = z.strictObject({
  mistakeRate: z.number().min(0).max(1).default(0).describe('Chance of a seeded slip for each job that is planned'),
});

export type RuleOptions = z.input<typeof ruleOptionsSchema>;

/** Whether the intent is the agent's to say: its own claim, or an assignment within the group that it leads. */
function isOwnWord(intent: Intent, { agent, wants }: Request): boolean {
  return intent.agent === agent || (intent.kind !== 'claim' && wants.assign?.includes(intent.agent) === true);
}

/** What the agent has said that this decision replaces. */
function saidBefore(request: Request): Intent[] {
  return request.intents.filter(
    (intent) => (request.wants.assign || intent.kind === 'claim') && isOwnWord(intent, request),
  );
}

/** A leader chooses its own work as if its new assignments stood already. */
function withAssignments(request: Request, assignments: readonly Intent[]): Intent[] {
  return [
    ...request.intents.filter((intent) => intent.kind === 'claim' || !isOwnWord(intent, request)),
    ...assignments,
  ];
}

function hasPosted({ posts = [], agent }: Request): boolean {
  return posts.some(({ author }) => author === agent);
}

/** Where a planner that errs changes what the rules have come to. */
export interface Revisions {
  /** Its own new work, before it is claimed. */
  replan?(choice: Choice): Choice;
  /** Its claims and assignments, before they are said. */
  restate?(intents: readonly Intent[]): Intent[];
}

export function decideByRules(request: Request, { replan, restate }: Revisions = {}): Decision {
  const { agent, wants, graph, posts } = request;
  const known = new Claims(request, request.intents);
  const assignments = wants.assign && assignJobs(request, known, wants.assign);
  const intents = assignments ? withAssignments(request, assignments) : request.intents;
  const choice = chooseWork(request, assignments ? new Claims(request, intents) : known);
  const { plans, orders, works } = replan?.(choice) ?? choice;
  const claims = mapped(works, ({ job, robots }): Intent => ({ kind: 'claim', job: job.id, agent, robots }));
  const meant = assignments ? claims.concat(assignments) : claims;
  const standing = restate?.(meant) ?? meant;
  const isSpeaking = posts || wants.message !== undefined;
  const givenBack = isSpeaking && !assignments && works.length === 0 ? undoableAssignments(request, agent) : [];
  const said = isSpeaking ? [...saidBefore(request), ...givenBack] : [];
  const hasNews = posts && (!isSameStatement(said, standing) || !hasPosted(request));
  const namesJobs = wants.plans && isAtJobLevel(request);
  return {
    jobs: namesJobs ? orders : undefined,
    plans: namesJobs ? plans.filter(({ jobs }) => !jobs?.length) : wants.plans ? plans : undefined,
    message: wants.message === undefined ? undefined : statement(said, standing),
    graphCalls: graph && keepGraph(request, graph, standing, assignments && []),
    post: hasNews ? statement(said, standing) : undefined,
    notify: wants.notify && whomToNotify(request, wants.notify, known, { works, assignments, intents }),
  };
}

/** The planner that needs no model. It reads only the request, and so treats every pattern alike. */
export function rulePlanner(options: RuleOptions = {}): Planner {
  const { mistakeRate } = validate(ruleOptionsSchema, options);
  return definePlanner({
    name: 'rules',
    version: 1,
    readsAtOnce: true,
    cannotRead: true,
    settings: { mistakeRate },
    plan: (request, { random }) =>
      request.question
        ? { answer: request.question.rule(request, random, mistakeRate) }
        : {
            decision: decideByRules(
              request,
              mistakeRate > 0 ? { replan: (choice) => withMistakes(choice, request, mistakeRate, random) } : {},
            ),
          },
  });
}
