// Never run: the type check fails if a line marked as an error compiles, or if any other does not.
import {
  type Agent,
  centralized,
  defineEnvironment,
  defineMetric,
  definePattern,
  definePlanner,
  defineProtocol,
  household,
  type Pattern,
  runEpisode,
  type Task,
  z,
} from 'teamgraph';
import { checkEnvironment, checkPattern } from 'teamgraph/testing';
import { expectTypeOf } from 'vitest';

declare const agent: Agent;
declare const task: Task;

const typed = definePattern({
  name: 'typed',
  options: z.strictObject({ reach: z.int().default(2) }),
  links: (from, to, _size, { reach }) => Math.abs(from.index - to.index) <= reach,
  memory: ({ reach }) => ({ turnsLeft: reach }),
  turn(_agent, { options, memory }) {
    expectTypeOf(options).toEqualTypeOf<{ reach: number }>();
    expectTypeOf(memory).toEqualTypeOf<{ turnsLeft: number }>();
    // @ts-expect-error: a misspelt option
    options.raech;
  },
});
expectTypeOf(typed).toExtend<Pattern>();

// @ts-expect-error: no turn
definePattern({ name: 'empty' });
// @ts-expect-error: the whole decision in place of its plans
definePattern({ name: 'whole', turn: (it) => it.decide() });
// @ts-expect-error: a loop option that does not exist
definePattern({ name: 'loop', loop: { replan: 'robot' }, turn: () => [] });
// @ts-expect-error: a trigger that does not exist
definePattern({ name: 'trigger', triggers: () => ({ onFailure: true }), turn: () => [] });
// @ts-expect-error: links see indices only, so that they hold in any world
definePattern({ name: 'links', links: (from) => from.robots.length > 0, turn: () => [] });

agent.run(centralized, { replyTimeoutSeconds: 5 });
// @ts-expect-error: another pattern's option
agent.run(centralized, { relayTimeoutSeconds: 5 });
// @ts-expect-error: an option of the wrong type
agent.run(typed, { reach: 'far' });
// @ts-expect-error: the decision was not awaited
agent.decide().plans;
// @ts-expect-error: an index is not a recipient
agent.send(0, 'Hello');
// @ts-expect-error: data must survive JSON
agent.send(agent.others, { data: new Set([1]) });
// @ts-expect-error: times carry their unit
agent.hear(agent.previous, { timeout: 30 });
// @ts-expect-error: a wait may expire
(await agent.hear(agent.previous, { timeoutSeconds: 30 })).text;
// @ts-expect-error: a board is not a graph
agent.decide({ graph: agent.board() });
// @ts-expect-error: nobody reads another agent's observation
agent.previous?.observation;

const schema = z.object({ steps: z.number() });
expectTypeOf(await agent.ask({ instruction: 'Bid.', schema, rule: () => ({ steps: 1 }) })).toEqualTypeOf<
  { steps: number } | undefined
>();
// @ts-expect-error: the rule's answer does not fit the schema
agent.ask({ instruction: 'Bid.', schema, rule: () => ({ steps: 'few' }) });
// @ts-expect-error: without a rule, the rule-based planner could not answer
agent.ask({ instruction: 'Bid.', schema });

const sized = defineEnvironment({
  name: 'sized',
  tasks: ['one'],
  options: z.strictObject({ rooms: z.int().default(3) }),
  load(_name, options) {
    expectTypeOf(options).toEqualTypeOf<{ rooms: number }>();
    return task;
  },
});
// @ts-expect-error: a task needs a briefing, teams and a world
defineEnvironment({ name: 'bare', tasks: ['one'], load: (name) => ({ name }) });

const counted = defineMetric({ name: 'events', start: () => 0, fold: (count) => count + 1 });
// @ts-expect-error: only some events have a sender
defineMetric({ name: 'senders', start: () => 0, fold: (count, event) => count + event.from.length });
// @ts-expect-error: a decision's plans go inside `decision`
definePlanner({ name: 'flat', plan: () => ({ plans: [] }) });
// @ts-expect-error: a planner never learns the pattern
definePlanner({ name: 'nosy', plan: (request) => ({ answer: request.pattern }) });
// @ts-expect-error: a protocol gives actions, not their names
defineProtocol({ name: 'names', description: '', start: () => () => 'wait' });

runEpisode({ env: sized, pattern: typed, metrics: [counted], settings: { reach: 1 } });
checkPattern(typed, { env: sized });
checkEnvironment(sized);
checkEnvironment(household);
// @ts-expect-error: a pattern is not an environment
runEpisode({ env: typed });
// @ts-expect-error: an environment is not a pattern
checkPattern(sized);
