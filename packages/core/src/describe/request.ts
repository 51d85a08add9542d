import type { Section } from '../contracts/json.ts';
import type { Cause, Request } from '../contracts/planner.ts';
import { describeGraph, describeMessage, describePost } from './shared-state.ts';
import { describeIntents, describeWhereabouts, joinParts } from './text.ts';
import { describeFailures, describeJobs, describeRobot, requestedJobs } from './work.ts';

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
};

function section(title: string, lines: readonly (string | undefined)[]): Section {
  return { title, text: joinParts('\n', lines) };
}

function describeMoment({ agent, step, seconds, causes }: Request): string {
  const reasons = causes.map((cause) => CAUSE_WORDS[cause]).join(', ');
  return `You are ${agent}. Step ${step}, ${Math.round(seconds)} s${reasons && `: ${reasons}`}.`;
}

/** The part of a request that changes from call to call, as text. Sections with nothing to say are left out. */
export function describeRequest(request: Request): Section[] {
  const { focus, graph, posts, question } = request;
  const jobs = describeJobs(requestedJobs(request));
  const intents = request.intents.filter(({ job }) => !focus || focus.includes(job));
  return [
    section('Now', [describeMoment(request)]),
    section('Operator', request.operator),
    section(
      'Your robots',
      request.robots.map((robot) => describeRobot(robot, request)),
    ),
    ...request.observation.describe(focus),
    section(
      'Reported robots',
      request.reports.map((report) => `${report.id} ${describeWhereabouts(report)}`),
    ),
    section('Jobs', [focus && 'Yours, in order. Take no others.', ...(jobs.length > 0 ? jobs : ['None.'])]),
    section('Claims', describeIntents(intents)),
    section('Task graph', graph ? describeGraph(graph) : []),
    section('Board', posts?.length === 0 ? ['No posts.'] : (posts ?? []).map(describePost)),
    section('Messages', request.messages.map(describeMessage)),
    section(
      'Changes',
      request.changes.map(({ text }) => text),
    ),
    section('Failures', describeFailures(request)),
    section('Refused calls', request.refusals),
    ...request.sections(),
    section('Instruction', [request.instruction, question?.instruction]),
    section('Why your last reply was refused', request.feedback),
  ].filter(({ text }) => text !== '');
}
