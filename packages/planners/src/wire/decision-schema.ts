import type { Request } from '@teamgraph/core';
import { isAtJobLevel, isDescribed, jobSignatures, termPatterns, wordPattern } from '@teamgraph/core';
import { closedObject, type JsonSchema, orNull, type ReplySchema } from './json-schema.ts';
import {
  actionSignatures,
  busyRobots,
  GRAPH_CALLS,
  graphSignatures,
  intentSignatures,
  MAX_GRAPH_CALLS,
  plannedRobots,
  standingOrderSignatures,
  workKey,
  workNames,
} from './vocabulary.ts';

/** Where a decision stands, and how its reply is to be written. */
export interface ReplyForm {
  readonly listIds: boolean;
  readonly thinkFirst: boolean;
  /** Whether the model may ask to see its graph calls' results before it decides. */
  readonly mayContinue: boolean;
  readonly madeTasks: number;
}

// Every list and text is bounded, or a small model repeats itself until it runs out of tokens.
export const MAX_MESSAGE_CHARACTERS = 400;
export const MAX_TASK_CHARACTERS = 120;
const MAX_THOUGHT_CHARACTERS = 800;
const MAX_UNLIMITED_ACTIONS = 60;
const MAX_LISTED_JOBS = 30;
const MAX_STANDING_ORDERS = 4;
/** A shorter schema costs fewer tokens to repeat than to refer to. */
const MIN_SHARED_CHARACTERS = 70;

const text = (maxLength: number): JsonSchema => ({ type: 'string', maxLength });

function matching(patterns: readonly string[]): JsonSchema | undefined {
  if (patterns.length === 0) return undefined;
  return { type: 'string', pattern: patterns.length === 1 ? `^${patterns[0]}$` : `^(${patterns.join('|')})$` };
}

/** As an enum or a pattern, whichever is shorter. */
function oneOf(ids: string[]): JsonSchema {
  const pattern = `^${wordPattern(ids)}$`;
  return pattern.length < ids.join('","').length / 2 ? { type: 'string', pattern } : { type: 'string', enum: ids };
}

/** Servers refuse an empty `enum`, so a list with nothing to choose from is one of no length. */
function listOf(items: JsonSchema | undefined, maxItems: number): JsonSchema {
  return { type: 'array', items: items ?? { type: 'string' }, maxItems: items ? maxItems : 0 };
}

/** Keeps each part that several places use once, under `$defs`. */
class Definitions {
  readonly schemas: Record<string, JsonSchema> = {};
  readonly #names = new Map<string, string>();

  shared(schema: JsonSchema, uses: number): JsonSchema {
    const key = JSON.stringify(schema);
    if (uses < 2 || key.length < MIN_SHARED_CHARACTERS) return schema;
    const name = this.#names.get(key) ?? `d${this.#names.size}`;
    this.#names.set(key, name);
    this.schemas[name] = schema;
    return { $ref: `#/$defs/${name}` };
  }
}

function plansSchema(request: Request, listIds: boolean, jobs: JsonSchema, definitions: Definitions): JsonSchema {
  const { planLength } = request.loop;
  const maxActions = planLength === 'unlimited' ? MAX_UNLIMITED_ACTIONS : planLength;
  const robots = plannedRobots(request).map((robot) => ({
    id: robot.id,
    action: matching(termPatterns(actionSignatures(request, robot), listIds)),
  }));
  const entries = robots.map(({ id, action }) => {
    const plan = orNull(closedObject({ [workKey(request)]: jobs, actions: listOf(action, maxActions) }));
    const uses = robots.filter((other) => other.action?.pattern === action?.pattern).length;
    return [id, definitions.shared(plan, uses)] as const;
  });
  return closedObject(Object.fromEntries(entries));
}

function jobOrdersSchema(request: Request, listIds: boolean): Record<string, JsonSchema> {
  const { robots, loop } = request;
  const signatures = jobSignatures(request);
  const offered = new Set(signatures.flatMap(({ parameters }) => parameters[0]?.choices ?? [])).size;
  const most = loop.planLength === 'unlimited' ? Infinity : loop.planLength * robots.length;
  const jobs = listOf(matching(termPatterns(signatures, listIds)), Math.min(most, listIds ? offered : MAX_LISTED_JOBS));
  const stoppable = listIds ? busyRobots(request) : robots.map(({ id }) => id);
  const order = matching(termPatterns(standingOrderSignatures(request), listIds));
  return {
    ...(order && { orders: listOf(order, MAX_STANDING_ORDERS) }),
    jobs,
    ...(stoppable.length > 0 && { stop: listOf({ type: 'string', enum: stoppable }, stoppable.length) }),
  };
}

function graphCallSchema(request: Request, form: ReplyForm, jobs: JsonSchema, intents: JsonSchema): JsonSchema {
  const signatures = graphSignatures(request, form.madeTasks);
  const call = (names: readonly string[]): JsonSchema =>
    matching(
      termPatterns(
        signatures.filter(({ name }) => names.includes(name)),
        form.listIds,
      ),
    ) as JsonSchema;
  const words = text(MAX_TASK_CHARACTERS);
  if (isDescribed(request)) {
    const own = listOf(matching(termPatterns(intentSignatures(request, true), form.listIds)), MAX_LISTED_JOBS);
    const withText = call([...GRAPH_CALLS.withJobs, ...GRAPH_CALLS.withText]);
    return { anyOf: [closedObject({ call: withText, text: words, intents: own }), call(GRAPH_CALLS.bare)] };
  }
  return {
    anyOf: [
      closedObject({ call: call(GRAPH_CALLS.withJobs), text: words, jobs, intents }),
      closedObject({ call: call(GRAPH_CALLS.withText), text: words, intents }),
      call(GRAPH_CALLS.bare),
    ],
  };
}

/** The JSON schema of a decision: only the parts that the request asks for, and only the legal actions and ids. */
export function decisionSchema(request: Request, form: ReplyForm): ReplySchema {
  const { wants, graph, posts } = request;
  const { listIds } = form;
  const definitions = new Definitions();
  const ids = workNames(request);
  const maxJobs = listIds ? Math.min(ids.length, MAX_LISTED_JOBS) : MAX_LISTED_JOBS;
  const job = listIds ? ids.length > 0 && oneOf(ids) : text(MAX_TASK_CHARACTERS);
  const jobs = definitions.shared(listOf(job || undefined, maxJobs), plannedRobots(request).length + (graph ? 1 : 0));
  // A job can be taken from one agent and given to another, or assigned to oneself and claimed.
  const maxIntents = wants.assign ? 2 * maxJobs : maxJobs;
  const graphUses = graph && !isDescribed(request) ? 2 : 0;
  const intents = definitions.shared(
    listOf(matching(termPatterns(intentSignatures(request), listIds)), maxIntents),
    graphUses + [posts, wants.message].filter((part) => part !== undefined).length,
  );
  const words = closedObject({ text: text(MAX_MESSAGE_CHARACTERS), intents });

  const properties: Record<string, JsonSchema> = {};
  if (form.thinkFirst) properties.thought = text(MAX_THOUGHT_CHARACTERS);
  if (graph) {
    properties.graph = listOf(graphCallSchema(request, form, jobs, intents), MAX_GRAPH_CALLS);
    if (form.mayContinue) properties.more = { type: 'boolean' };
  }
  if (wants.plans && isAtJobLevel(request)) Object.assign(properties, jobOrdersSchema(request, listIds));
  else if (wants.plans) properties.plans = plansSchema(request, listIds, jobs, definitions);
  if (wants.message !== undefined) properties.message = words;
  if (posts) properties.post = orNull(words);
  if (wants.notify?.length) {
    properties.notify = listOf({ type: 'string', enum: wants.notify.map(({ agent }) => agent) }, wants.notify.length);
  }
  const hasDefinitions = Object.keys(definitions.schemas).length > 0;
  return {
    schema: { ...closedObject(properties), ...(hasDefinitions && { $defs: definitions.schemas }) },
    strict: true,
  };
}
