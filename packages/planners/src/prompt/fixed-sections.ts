import type { ActionDefinition, Request, Section } from '@teamgraph/core';
import { formatSignature, signatureOf } from '@teamgraph/core';
import { MAX_MESSAGE_CHARACTERS, MAX_TASK_CHARACTERS, type ReplyForm } from '../wire/decision-schema.ts';
import { questionForm } from '../wire/question.ts';

export const FIXED_TITLES = ['Role', 'Mission', 'Rules', 'Robot types', 'Actions', 'Teams', 'Reply'] as const;

const lines = (...parts: readonly (string | false | undefined)[]): string => parts.filter(Boolean).join('\n');

function describeRole({ roster }: Request): string {
  return roster.teams.length === 1
    ? 'You plan for a team of robots. Finish the mission in as few steps as you can.'
    : 'You plan for one team of robots, and other agents for theirs. Together, finish the mission in as few steps as you can, with no job done twice.';
}

function describeAction(action: ActionDefinition, { briefing }: Request): string {
  const { description, robotTypes } = action;
  const signature = signatureOf(action);
  const isForAll = briefing.robotTypes.every((type) => robotTypes?.includes(type.name) ?? true);
  const ranges = signature.parameters.map((it) =>
    it.kind === 'integer' ? ` ${it.name}: ${it.min} to ${it.max}.` : '',
  );
  return `${formatSignature(signature)}${isForAll ? '' : ` [${robotTypes?.join(', ')}]`}: ${description}${ranges.join('')}`;
}

function describeTypes({ briefing, roster }: Request): string {
  const robots = roster.teams.flatMap((team) => team.robots);
  return lines(
    ...briefing.robotTypes.map(({ name, description }) => {
      const ids = robots.filter(({ type }) => type === name).map(({ id }) => id);
      const isPlain = ids.every((id) => id.startsWith(`${name.toLowerCase()}_`));
      const members = ids.length > 2 ? `${ids[0]} to ${ids.at(-1)}` : ids.join(', ');
      return ids.length > 0 && `${name}${isPlain ? '' : ` (${members})`}: ${description}`;
    }),
  );
}

function describePlans({ loop }: Request): string {
  const limit = loop.planLength === 'unlimited' ? 'its actions' : `up to ${loop.planLength} actions`;
  const nextTurn = loop.replan === 'team' ? 'all your plans have ended' : 'the plans for a job have ended';
  return `"plans": for each of your robots, null to let it carry on, or {"jobs": [ids of the jobs it works on], "actions": [${limit}, each a string "name(arguments)"]}, which replaces what it was doing. [] holds it still. Robots act at the same time, so one that needs another must wait for it. A failure ends a robot's plan. You are asked again when ${nextTurn}.`;
}

const GRAPH_GUIDE = `"graph": calls on the task graph that all agents read, each {"call", "text" (up to ${MAX_TASK_CHARACTERS} characters), "jobs", "intents"}. open() makes a task with text as its goal, covering jobs; edit(task) changes those; update(task) sets its note to text and adds intents; attach(task) adds text as evidence; close(task) ends it; split(task), once for each part, and join(task, other) make tasks as open does; depend(task, other) puts it after other. The tasks you make are new1, new2...`;

function describeDecision(request: Request, { thinkFirst, mayContinue }: ReplyForm): string {
  const { wants, graph, posts } = request;
  const words = `{"text" (up to ${MAX_MESSAGE_CHARACTERS} characters), "intents"}`;
  const assign = wants.assign?.length ? ` "assign(job, agent)" for ${wants.assign.join(', ')},` : '';
  return lines(
    'One JSON object:',
    thinkFirst && '"thought": a few sentences, to think the decision through.',
    graph && GRAPH_GUIDE,
    graph && mayContinue && '"more": true to see the results of these calls before you give the rest; usually false.',
    wants.plans && describePlans(request),
    wants.message !== undefined && `"message": ${words}. ${wants.message}`,
    posts && `"post": ${words} for the board that all agents read, or null.`,
    Boolean(graph ?? posts ?? wants.message !== undefined) &&
      `"intents" is a list of "claim(job)" for work you take,${assign} and "release(job)" for work you give up. They stand until the job is done. In a conflict, holding the object wins, then an assignment, then the earlier claim, then the lower agent number.`,
    Boolean(wants.notify?.length) &&
      `"notify": which of ${wants.notify?.map(({ agent }) => agent).join(', ')} to interrupt so that they look again. It costs them time: name only those whose plans may now be wrong or whose wait is over.`,
  );
}

/** The sections that stay the same from call to call, the steadiest first, so that a server can cache them. */
export function fixedSections(request: Request, form: ReplyForm): Section[] {
  const { briefing, roster, question } = request;
  const texts: Record<(typeof FIXED_TITLES)[number], string> = {
    Role: describeRole(request),
    Mission: briefing.mission,
    Rules: lines(...briefing.rules),
    'Robot types': describeTypes(request),
    Actions: lines(...request.actions.map((action) => describeAction(action, request))),
    Teams:
      roster.teams.length > 1
        ? lines(...roster.teams.map(({ agent, robots }) => `${agent}: ${robots.map(({ id }) => id).join(', ')}`))
        : '',
    Reply: question ? `One JSON object: ${questionForm(question.schema).outline}` : describeDecision(request, form),
  };
  return FIXED_TITLES.map((title) => ({ title, text: texts[title] }));
}
