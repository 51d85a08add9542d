import { type EventOf, formatAction, type TraceEvent } from '@teamgraph/core';

type Fields = Readonly<Record<string, unknown>>;

export interface TraceTable {
  readonly columns: readonly string[];
  rows(events: Iterable<TraceEvent>): Generator<Fields>;
}

const sumOf = (parts: readonly (number | null | undefined)[]): number | null =>
  parts.length > 0 && parts.every((part) => typeof part === 'number') ? parts.reduce((sum, part) => sum + part) : null;

/** One row for each stretch that an agent spent in a stage. */
function* stages(events: Iterable<TraceEvent>): Generator<Fields> {
  const open = new Map<string, EventOf<'stage'>>();
  const span = ({ agent, stage, causes, by, timeMs, step }: EventOf<'stage'>, until: TraceEvent): Fields => ({
    agent,
    stage,
    startSeconds: timeMs / 1000,
    endSeconds: until.timeMs / 1000,
    seconds: (until.timeMs - timeMs) / 1000,
    startStep: step,
    endStep: until.step,
    causes: causes?.join(' '),
    interruptedBy: by,
  });
  let last: TraceEvent | undefined;
  for (const event of events) {
    last = event;
    if (event.type !== 'stage') continue;
    const before = open.get(event.agent);
    if (before) yield span(before, event);
    open.set(event.agent, event);
  }
  for (const event of open.values()) yield span(event, last ?? event);
}

/** One row for each recipient of each send, as the message load counts them. */
function* messages(events: Iterable<TraceEvent>): Generator<Fields> {
  for (const event of events) {
    if (event.type !== 'message') continue;
    const { id, timeMs, step, from, kind, interrupts, content } = event;
    for (const to of event.to) {
      yield {
        id,
        seconds: timeMs / 1000,
        step,
        from,
        to,
        kind,
        interrupts,
        text: content?.text,
        intents: content?.intents,
      };
    }
  }
}

/** One row for each reply of the planner. */
function* decisions(events: Iterable<TraceEvent>): Generator<Fields> {
  for (const event of events) {
    if (event.type !== 'decision') continue;
    const { id, agent, timeMs, step, latencyMs, outcome, problems, cutOff = false } = event;
    const { decision, answer, calls = [], invalid } = outcome;
    yield {
      id,
      agent,
      seconds: timeMs / 1000,
      step,
      latencySeconds: latencyMs / 1000,
      plannerCalls: calls.length || 1,
      inputTokens: sumOf(calls.map((call) => call.inputTokens)),
      outputTokens: sumOf(calls.map((call) => call.outputTokens)),
      cost: sumOf(calls.map((call) => call.cost)),
      plans: decision?.plans
        ?.map(({ robot, actions }) => `${robot}: ${actions.map(formatAction).join(', ')}`)
        .join(' | '),
      message: decision?.message?.text,
      post: decision?.post?.text,
      graphCalls: decision?.graphCalls?.length ?? 0,
      notified: decision?.notify?.join(' '),
      answer,
      problems: (invalid ?? problems)?.join(' | '),
      cutOff,
    };
  }
}

/** One row for each action of a robot. */
function* actions(events: Iterable<TraceEvent>): Generator<Fields> {
  for (const event of events) {
    if (event.type !== 'action') continue;
    const { robot, action, startStep, step, error, cutOff = false } = event;
    yield {
      robot,
      action: action.do,
      call: formatAction(action),
      startStep,
      endStep: step,
      error: error?.code,
      cutOff,
    };
  }
}

const table = (rows: TraceTable['rows'], columns: string): TraceTable => ({ rows, columns: columns.split(' ') });

/** A trace as tidy tables, for pandas or R. One with no rows still has its columns. */
export const traceTables = {
  stages: table(stages, 'agent stage startSeconds endSeconds seconds startStep endStep causes interruptedBy'),
  messages: table(messages, 'id seconds step from to kind interrupts text intents'),
  decisions: table(
    decisions,
    'id agent seconds step latencySeconds plannerCalls inputTokens outputTokens cost plans message post graphCalls notified answer problems cutOff',
  ),
  actions: table(actions, 'robot action call startStep endStep error cutOff'),
};
