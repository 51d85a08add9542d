import {
  type Decision,
  findName,
  type Intent,
  isAtJobLevel,
  isDescribed,
  type JobOrder,
  jobSignatures,
  jobsNamed,
  membersOf,
  PARTNER,
  type Plan,
  parseTerm,
  type Request,
  type Signature,
  type Term,
  unknownName,
} from '@teamgraph/core';
import { z } from 'zod';
import { MAX_MESSAGE_CHARACTERS } from './decision-schema.ts';
import type { ModelGraphCall } from './graph-draft.ts';
import { describeIssues } from './reply-text.ts';
import {
  actionSignatures,
  graphSignatures,
  intentSignatures,
  plannedRobots,
  standingOrderSignatures,
  workNames,
} from './vocabulary.ts';

/** A server that enforces no schema lets a model run over the length asked for, which is not worth another call. */
const TEXT_SLACK = 3;
const MAX_LIST_ITEMS = 200;

const texts = z.array(z.string().max(MAX_MESSAGE_CHARACTERS)).max(MAX_LIST_ITEMS);
const text = z.string().max(MAX_MESSAGE_CHARACTERS * TEXT_SLACK);
const words = z.strictObject({ text, intents: texts.nullish() });

const graphCall = z.strictObject({ call: text, text: text.nullish(), jobs: texts.nullish(), intents: texts.nullish() });

const wireDecision = z.strictObject({
  thought: z.string().nullish(),
  graph: z
    .array(z.union([graphCall, text]))
    .max(MAX_LIST_ITEMS)
    .nullish(),
  more: z.boolean().nullish(),
  plans: z
    .record(z.string(), z.strictObject({ jobs: texts.nullish(), objects: texts.nullish(), actions: texts }).nullable())
    .nullish(),
  jobs: texts.nullish(),
  stop: texts.nullish(),
  orders: texts.nullish(),
  message: words.nullish(),
  post: words.nullish(),
  notify: texts.nullish(),
});

/** A decision as a model writes it. */
export type WireDecision = z.infer<typeof wireDecision>;

export interface DecodedDecision {
  /** Without its graph calls, which are drafted together with those of earlier rounds. */
  readonly decision: Decision;
  readonly graphCalls: readonly ModelGraphCall[];
  /** The model wants to see its graph calls' results first, so the rest of the reply is void. */
  readonly continues: boolean;
}

/** Turns the parts of a reply into those of a decision, and notes each thing that is wrong with them. */
class Decoder {
  readonly problems: string[] = [];
  readonly #request: Request;
  #plans: readonly Plan[] = [];
  #orders: readonly JobOrder[] = [];

  constructor(request: Request) {
    this.#request = request;
  }

  ids(where: string, what: string, given: readonly string[] | null | undefined, known: readonly string[]): string[] {
    const ids = (given ?? []).flatMap((id) => findName(id, known) ?? this.#refuse(where, unknownName(what, id, known)));
    return [...new Set(ids)];
  }

  plans(given: NonNullable<WireDecision['plans']>): readonly Plan[] {
    const request = this.#request;
    const robots = plannedRobots(request);
    const robotIds = robots.map(({ id }) => id);
    this.#plans = Object.entries(given).flatMap(([name, plan]) => {
      if (!plan) return [];
      const [id] = this.ids('plans', 'robot of yours', [name], robotIds);
      const robot = robots.find((candidate) => candidate.id === id);
      if (!robot) return [];
      const terms = this.#terms(robot.id, 'action', plan.actions, actionSignatures(request, robot));
      const actions = terms.map((term) => ({ do: term.name, ...term.values }));
      return { robot: robot.id, actions, jobs: this.#jobs(robot.id, plan.jobs ?? plan.objects) };
    });
    return this.#plans;
  }

  jobOrders({ jobs, stop, orders }: WireDecision): Pick<Decision, 'jobs' | 'plans' | 'standingOrders'> {
    const given = jobs ?? [];
    const request = this.#request;
    const signatures = jobSignatures(request);
    if (signatures.length === 0 && given.length > 0) this.#refuse('jobs', 'there is no job that you can take now');
    this.#orders = this.#terms('jobs', 'term', signatures.length > 0 ? given : [], signatures).map(({ values }) => {
      const [job = '', ...crew] = Object.values(values).map(String);
      return { job, crew: crew.map((robot) => (robot === PARTNER ? null : robot)) };
    });
    const own = request.robots.map(({ id }) => id);
    this.#plans = this.ids('stop', 'robot of yours', stop, own).map((robot) => ({ robot, actions: [], jobs: [] }));
    const terms = this.#terms('orders', 'order', orders ?? [], standingOrderSignatures(request));
    const standingOrders = terms.map(({ name, values }) => ({ do: name, ...values }));
    return { jobs: this.#orders, plans: this.#plans, ...(terms.length > 0 && { standingOrders }) };
  }

  words(where: string, given: z.infer<typeof words>): { text: string; intents: Intent[] } {
    return { text: given.text, intents: this.#intents(where, given.intents) };
  }

  graphCalls(given: WireDecision['graph'], madeTasks: number): ModelGraphCall[] {
    const signatures = graphSignatures(this.#request, madeTasks);
    const calls = (given ?? []).map((call): z.infer<typeof graphCall> => (typeof call === 'string' ? { call } : call));
    return calls.flatMap(({ call, text, jobs, intents }) =>
      this.#terms('graph', 'call', [call], signatures).map(({ name, values }) => ({
        op: name,
        tasks: Object.values(values).map(String),
        text: text ?? '',
        jobs: this.#jobs('graph', jobs),
        intents: this.#intents('graph', intents),
      })),
    );
  }

  #jobs(where: string, given: readonly string[] | null | undefined): string[] {
    const request = this.#request;
    const names = this.ids(where, isDescribed(request) ? 'object' : 'job', given, workNames(request));
    return [...new Set(names.flatMap((name) => jobsNamed(name, request)))];
  }

  #intents(where: string, given: readonly string[] | null | undefined): Intent[] {
    const request = this.#request;
    const signatures = intentSignatures(request, where === 'graph');
    return this.#terms(where, 'intent', [...new Set(given)], signatures).flatMap(({ name, values }) =>
      jobsNamed(String(values.job ?? values.object), request).map((job) => {
        const robots = name === 'claim' ? this.#crewOf(job) : [];
        const intent = { kind: name as Intent['kind'], job, agent: String(values.agent ?? request.agent) };
        return robots.length > 0 ? { ...intent, robots } : intent;
      }),
    );
  }

  /** The agent's robots that will work on the job, by their new plans or else the ones that they resume. */
  #crewOf(job: string): string[] {
    const ordered = this.#orders.find((order) => order.job === job);
    if (ordered) return membersOf(ordered.crew);
    return this.#request.robots
      .filter((robot) => !this.#orders.some(({ crew }) => crew.includes(robot.id)))
      .filter((robot) => (this.#plans.find((plan) => plan.robot === robot.id) ?? robot).jobs?.includes(job))
      .map(({ id }) => id);
  }

  #terms(where: string, what: string, given: readonly string[], signatures: readonly Signature[]): Term[] {
    return given.flatMap((text) => {
      const term = parseTerm(text, signatures, what);
      return typeof term === 'string' ? this.#refuse(where, term) : term;
    });
  }

  #refuse(where: string, problem: string): [] {
    this.problems.push(`${where}: ${problem}`);
    return [];
  }
}

/** The decision in a reply's JSON, or all that is wrong with it. Parts that were not asked for are ignored. */
export function decodeDecision(
  json: unknown,
  request: Request,
  { mayContinue, madeTasks }: { readonly mayContinue: boolean; readonly madeTasks: number },
): DecodedDecision | { readonly problems: readonly string[] } {
  const parsed = wireDecision.safeParse(json);
  if (!parsed.success) return { problems: describeIssues(parsed.error) };
  const wire = parsed.data;
  const { wants, graph, posts } = request;
  const decoder = new Decoder(request);
  const { problems } = decoder;
  const continues = Boolean(mayContinue && graph && wire.more && wire.graph?.length);
  const decision: { -readonly [Key in keyof Decision]: Decision[Key] } = {};
  if (!continues) {
    const key = isAtJobLevel(request) ? 'jobs' : 'plans';
    if (wants.plans && !wire[key]) problems.push(`"${key}" is missing`);
    else if (wants.plans && key === 'jobs') Object.assign(decision, decoder.jobOrders(wire));
    else if (wants.plans) decision.plans = decoder.plans(wire.plans ?? {});
    if (wants.message !== undefined && wire.message) decision.message = decoder.words('message', wire.message);
    else if (wants.message !== undefined) problems.push('"message" is missing');
    if (posts && wire.post) decision.post = decoder.words('post', wire.post);
    const notifiable = wants.notify?.map(({ agent }) => agent) ?? [];
    if (notifiable.length > 0) decision.notify = decoder.ids('notify', 'agent', wire.notify, notifiable);
  }
  const graphCalls = graph ? decoder.graphCalls(wire.graph, madeTasks) : [];
  return problems.length > 0 ? { problems } : { decision, graphCalls, continues };
}
