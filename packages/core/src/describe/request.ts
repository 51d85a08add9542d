import type { Section } from '../contracts/json.ts';
import type { Cause, Request } from '../contracts/planner.ts';
import { isAtJobLevel } from '../jobs/offers.ts';
import { describeInWords, isDescribed, withNames } from './described.ts';
import { describeChoices, describeTrips } from './offers.ts';
import { scopeOf } from './scope.ts';
import {
  describeFacts,
  describeGraph,
  describeMessage,
  describeOrder,
  describePost,
  intentsOn,
} from './shared-state.ts';
import { describeIntents, joinParts } from './text.ts';
import { describeFailures, describeJobs, describeOtherRobots, describeRobot, otherRobots } from './work.ts';

/** The titles of the sections that come from neither the environment nor the pattern. */
export const REQUEST_TITLES = {
  now: 'Now',
  operator: 'Operator',
  robots: 'Your robots',
  reports: 'Reported robots',
  jobs: 'Jobs',
  words: 'What is left to do (as far as you know)',
  choices: 'Your choices',
  trips: 'Trips (all that each job needs if begun now, in steps)',
  claims: 'Claims',
  graph: 'Task graph',
  board: 'Board',
  orders: 'Standing orders',
  messages: 'Messages',
  untold: 'News that others lack (it goes with your message, post or graph calls)',
  changes: 'Changes',
  failures: 'Failures',
  refusals: 'Refused calls',
  instruction: 'Instruction',
  feedback: 'Refused reply',
} as const;

const CAUSE_WORDS: Readonly<Record<Cause, string>> = {
  start: 'the mission begins',
  'plans-ended': 'plans have ended',
  failure: 'an action failed',
  'job-done': 'a job is done',
  change: 'your robots saw a change',
  idle: 'you have been idle',
  cadence: 'a regular review is due',
  operator: 'the operator spoke',
  message: 'another agent interrupted you',
  overruled: 'word from others has changed your leases',
};

function section(title: string, lines: readonly (string | false | undefined)[]): Section {
  return { title, text: joinParts('\n', lines) };
}

function describeMoment({ agent, step, seconds, causes }: Request): string {
  const reasons = causes.map((cause) => CAUSE_WORDS[cause]).join(', ');
  return `You are ${agent}. Step ${step}, ${Math.round(seconds)} s${reasons && `: ${reasons}`}.`;
}

function describeWork(request: Request): Section {
  const { jobs, omittedJobs } = scopeOf(request);
  const inWords = isDescribed(request);
  const lines = inWords ? describeInWords(jobs, request) : describeJobs(jobs, request);
  return section(inWords ? REQUEST_TITLES.words : REQUEST_TITLES.jobs, [
    request.focus && !request.question && 'Yours, in order. Take no others.',
    ...(lines.length > 0 ? lines : ['None.']),
    omittedJobs > 0 && `${omittedJobs} more will be listed as these get done.`,
  ]);
}

/** The part of a request that changes from call to call, as text. Sections with nothing to say are left out. */
export function describeRequest(request: Request): Section[] {
  const { graph, posts, question, wants, loop, orders = [] } = request;
  const planLevel = isAtJobLevel(request) ? 'jobs' : 'actions';
  const { focus } = scopeOf(request);
  const isTelling = !question && Boolean(graph ?? posts ?? wants.message !== undefined);
  const inFocus = focus && new Set(focus);
  const standing = request.intents.filter(({ job }) => inFocus?.has(job) ?? true);
  const onTasks = new Set(graph?.tasks.flatMap((task) => intentsOn(task, standing)));
  return [
    ...request.observation.describe(focus, { planLevel, reports: otherRobots(request) }),
    section(REQUEST_TITLES.now, [describeMoment(request)]),
    section(REQUEST_TITLES.operator, request.operator),
    section(
      REQUEST_TITLES.robots,
      request.robots.map((robot) => describeRobot(robot, request)),
    ),
    section(REQUEST_TITLES.reports, describeOtherRobots(request)),
    describeWork(request),
    section(REQUEST_TITLES.choices, wants.plans && planLevel === 'jobs' ? describeChoices(request) : []),
    section(
      REQUEST_TITLES.trips,
      wants.plans && planLevel === 'actions' && loop.waits === 'timed' && !isDescribed(request)
        ? describeTrips(request)
        : [],
    ),
    section(
      REQUEST_TITLES.claims,
      describeIntents(
        withNames(
          standing.filter((intent) => !onTasks.has(intent)),
          request,
        ),
      ),
    ),
    section(REQUEST_TITLES.graph, graph ? describeGraph(graph, standing, request) : []),
    section(
      REQUEST_TITLES.board,
      posts?.length === 0 ? ['No posts.'] : (posts ?? []).map((post) => describePost(post, request)),
    ),
    section(
      REQUEST_TITLES.orders,
      orders.map((order) => describeOrder(order, request)),
    ),
    section(
      REQUEST_TITLES.messages,
      request.messages.map((message) => describeMessage(message, request)),
    ),
    section(
      REQUEST_TITLES.changes,
      request.changes.map(({ kind, text }) =>
        kind === 'job' && isDescribed(request) ? 'What is left to do has changed.' : text,
      ),
    ),
    section(REQUEST_TITLES.untold, isTelling ? [describeFacts(request.untoldFacts, request)] : []),
    section(REQUEST_TITLES.failures, describeFailures(request)),
    section(REQUEST_TITLES.refusals, request.refusals),
    ...request.sections(),
    section(REQUEST_TITLES.instruction, [request.instruction, question?.instruction]),
    section(REQUEST_TITLES.feedback, request.feedback),
  ].filter(({ text }) => text !== '');
}
