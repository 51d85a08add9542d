import type { ActionDefinition, Request, Section } from '@teamgraph/core';
import { formatSignature, isAtJobLevel, isDescribed, PARTNER, signatureOf, THIS_TASK } from '@teamgraph/core';
import { MAX_MESSAGE_CHARACTERS, MAX_TASK_CHARACTERS, type ReplyForm } from '../wire/decision-schema.ts';
import { questionForm } from '../wire/question.ts';
import { workKey } from '../wire/vocabulary.ts';

export const FIXED_TITLES = ['Role', 'Mission', 'Rules', 'Robot types', 'Actions', 'Teams', 'Reply'] as const;

const lines = (...parts: readonly (string | false | undefined)[]): string => parts.filter(Boolean).join('\n');

function describeRole({ roster }: Request): string {
  return roster.teams.length === 1
    ? 'You plan for a team of robots.'
    : 'You plan for one team of robots, and other agents for theirs. Do no job twice. Others may be deciding at this same moment, unseen by you.';
}

function describeAction(action: ActionDefinition): string {
  const signature = signatureOf(action);
  const ranges = signature.parameters.map((it) =>
    it.kind === 'integer' ? ` (${it.name}: ${it.min} to ${it.max})` : '',
  );
  return `${formatSignature(signature)}: ${action.description}${ranges.join('')}`;
}

/** Those of all robots first, and the rest under the types that may take them. */
function describeActions({ actions, briefing }: Request): string {
  const groups = new Map<string, string[]>([['', []]]);
  for (const action of actions) {
    const isForAll = briefing.robotTypes.every(({ name }) => action.robotTypes?.includes(name) ?? true);
    const heading = isForAll ? '' : `Only for ${action.robotTypes?.join(', ')}:`;
    groups.set(heading, [...(groups.get(heading) ?? []), describeAction(action)]);
  }
  return lines(...[...groups].flat(2));
}

function describeTypes({ briefing, roster }: Request): string {
  const robots = roster.teams.flatMap((team) => team.robots);
  const present = briefing.robotTypes.filter(({ name }) => robots.some(({ type }) => type === name));
  return lines(
    ...present.map(({ name, idPrefix, description }) => {
      const isPlain = idPrefix === undefined || idPrefix === name.toLowerCase();
      return `${name}${isPlain ? '' : ` (${idPrefix})`}: ${description}`;
    }),
  );
}

function describeNextTurn({ loop, briefing }: Request): string {
  const ended = loop.replan === 'team' ? 'all your plans have ended' : 'the plans for a job have ended';
  return `You are asked again when ${ended}, or, with none, after ${briefing.idleSteps} steps or a change.`;
}

function describePlans(request: Request): string {
  const { planLength } = request.loop;
  const limit = planLength === 'unlimited' ? 'strings' : `up to ${planLength} strings`;
  return `"plans": by robot, null to let it carry on, or {"${workKey(request)}": [ids it works on], "actions": [${limit} "name(arguments)"]} to replace its plan, which loses a trip under way. Robots act at the same time. A failure ends a robot's plan. ${describeNextTurn(request)}`;
}

function describeJobOrders(request: Request): string {
  const { loop, roster, robots } = request;
  const limit = loop.planLength === 'unlimited' ? '' : `, up to ${loop.planLength} a robot`;
  const types = new Set(robots.map(({ type }) => type));
  const mayNeedPartner = roster.teams.some((team) => team.robots.some(({ type }) => !types.has(type)));
  const orders = request.actions.filter(({ isStandingOrder }) => isStandingOrder).map(describeAction);
  return lines(
    orders.length > 0 && `"orders": new standing orders for all your robots, usually none. ${orders.join(' ')}`,
    `"jobs": a list of "do(job, robot for each role)", in order${limit}. The actions are written for you, also for earlier jobs that nobody has. A robot that you name drops its old jobs; others carry on, unless listed in "stop". ${describeNextTurn(request)}`,
    mayNeedPartner && `"${PARTNER}" is another team's robot, whose agent must take the same job.`,
  );
}

function describeGraphCalls(request: Request): string {
  const making = `open() makes a task with text (up to ${MAX_TASK_CHARACTERS} characters) as its goal, as do split(task), once a part, and join(task, other); edit(task) changes one.`;
  const noting = 'update(task) sets its note; attach(task) adds evidence.';
  return lines(
    '"graph": calls on the task graph that all agents read; the tasks you make are new1, new2...',
    isDescribed(request)
      ? `{"call", "text", "intents"}: ${making} ${noting} Here an intent may name the task itself, as in "claim(${THIS_TASK})".`
      : `{"call", "text", "jobs", "intents"}: ${making}\n{"call", "text", "intents"}: ${noting}`,
    'Strings: "close(task)"; "depend(task, other)" puts it after other.',
  );
}

function describeIntents(request: Request): string {
  const { assign } = request.wants;
  const work = isDescribed(request) ? 'object' : 'job';
  const assigning = assign?.length
    ? ` "assign(${work}, agent)" for ${[...new Set([...assign, request.agent])].join(', ')},`
    : '';
  const covers = work === 'job' ? "the job's objects until that job is done" : 'all that is left to do with it';
  return `"intents": a list of "claim(${work})" for work you take,${assigning} and "release(${work})". ${assign?.length ? 'Each' : 'A claim'} covers ${covers}. In a conflict, holding the object wins, then an assignment, the earlier claim, the lower agent number.`;
}

function describeDecision(request: Request, { thinkFirst, mayContinue }: ReplyForm): string {
  const { wants, graph, posts } = request;
  const words = `{"text" (up to ${MAX_MESSAGE_CHARACTERS} characters), "intents"}`;
  return lines(
    'One JSON object:',
    thinkFirst && '"thought": a few sentences, to think the decision through.',
    graph && describeGraphCalls(request),
    graph && mayContinue && '"more": true to see their results before you give the rest; usually false.',
    wants.plans && (isAtJobLevel(request) ? describeJobOrders(request) : describePlans(request)),
    wants.message !== undefined && `"message": ${words}. ${wants.message}`,
    posts && `"post": ${words} for the board that all agents read, or null.`,
    Boolean(graph ?? posts ?? wants.message !== undefined) && describeIntents(request),
    Boolean(wants.notify?.length) &&
      `"notify": which of ${wants.notify?.map(({ agent }) => agent).join(', ')} to interrupt. It costs them time: name only those who may want what you claim, or whose wait is over.`,
  );
}

/** The sections that stay the same from call to call, the steadiest first, so that a server can cache them. */
export function fixedSections(request: Request, form: ReplyForm): Section[] {
  const { briefing, roster, question } = request;
  const namesJobs = isAtJobLevel(request);
  const texts: Record<(typeof FIXED_TITLES)[number], string> = {
    Role: describeRole(request),
    Mission: briefing.mission,
    Rules: lines(...((namesJobs && briefing.jobRules) || briefing.rules)),
    'Robot types': describeTypes(request),
    Actions: namesJobs ? '' : describeActions(request),
    Teams:
      roster.teams.length > 1
        ? lines(...roster.teams.map(({ agent, robots }) => `${agent}: ${robots.map(({ id }) => id).join(', ')}`))
        : '',
    Reply: question ? `One JSON object: ${questionForm(question.schema).outline}` : describeDecision(request, form),
  };
  return FIXED_TITLES.map((title) => ({ title, text: texts[title] }));
}
