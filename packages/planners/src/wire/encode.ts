import type { Action, Decision, Intent, Request, TeamGraphCall } from '@teamgraph/core';
import { DO_JOB, formatTerm, isAtJobLevel, PARTNER } from '@teamgraph/core';
import type { WireDecision } from './decode.ts';
import { busyRobots, newTaskId, plannedRobots } from './vocabulary.ts';

type WireGraphCall = NonNullable<WireDecision['graph']>[number];
type Part = Pick<Extract<TeamGraphCall, { op: 'open' }>, 'spec' | 'state'>;

function encodeIntents(intents: readonly Intent[] = []): string[] {
  return intents.map(({ kind, job, agent }) => formatTerm(kind, kind === 'assign' ? [job, agent] : [job]));
}

function encodeWords({ text, intents }: NonNullable<Decision['message']>): WireDecision['message'] {
  return { text, intents: encodeIntents(intents) };
}

function encodeAction({ do: name, ...values }: Action, { actions }: Request): string {
  const order = Object.keys(actions.find((action) => action.name === name)?.arguments ?? values);
  return formatTerm(
    name,
    order.map((key) => values[key] ?? ''),
  );
}

function encodeGraphCalls(calls: readonly TeamGraphCall[], { graph, agent, wants }: Request): WireGraphCall[] {
  const taskOfVersion = new Map(graph?.tasks.map(({ id, version }) => [version.id, id]));
  let [madeVersions, madeTasks] = [0, 0];
  const task = (id = ''): string => taskOfVersion.get(id) ?? id;
  const term = (op: string, ids: string[]): string => formatTerm(op, ids.map(task));
  const making = (op: string, ids: string[], { spec, state }: Part, kept?: string): WireGraphCall => {
    taskOfVersion.set(`$${++madeVersions}`, kept ?? newTaskId(++madeTasks));
    // A model states only the intents that it may make now; the others stay on the task by themselves.
    const intents = state?.data?.intents?.filter((intent) =>
      intent.kind === 'assign' ? wants.assign : intent.agent === agent,
    );
    const jobs = op === 'update' ? undefined : [...(spec.data?.jobs ?? [])];
    return { call: term(op, ids), text: spec.goal, ...(jobs && { jobs }), intents: encodeIntents(intents) };
  };
  return calls.flatMap((call): WireGraphCall | WireGraphCall[] => {
    switch (call.op) {
      case 'open':
        return making('open', [], call);
      case 'edit':
        return making('edit', [call.version], call, task(call.version));
      case 'update':
        return making('update', [call.version], { spec: { goal: call.state.note }, ...call }, task(call.version));
      case 'split':
        return call.parts.map((part) => making('split', [call.version], part));
      case 'join': {
        const [first = '', second = '', ...further] = call.versions;
        return [
          making('join', [first, second], call),
          ...further.map((other) => ({ call: term('join', [first, other]), text: '', jobs: [], intents: [] })),
        ];
      }
      case 'attach':
        return { call: term('attach', [call.version]), text: call.payload, intents: [] };
      case 'depend':
        return term('depend', [call.task, call.on]);
      default:
        return term(call.op, [call.task]);
    }
  });
}

function encodeOrders({ jobs = [], plans = [], standingOrders = [] }: Decision, request: Request): WireDecision {
  const mayOrder = request.actions.some(({ isStandingOrder }) => isStandingOrder);
  const isOwn = (id: string | null): id is string => request.robots.some((robot) => robot.id === id);
  const busy = busyRobots(request);
  return {
    ...(mayOrder && { orders: standingOrders.map((action) => encodeAction(action, request)) }),
    jobs: jobs.map(({ job, crew }) => formatTerm(DO_JOB, [job, ...crew.map((id) => (isOwn(id) ? id : PARTNER))])),
    ...(busy.length > 0 && { stop: busy.filter((id) => plans.some(({ robot }) => robot === id)) }),
  };
}

/** A decision as a model would have written it, with every key that the reply schema requires. */
export function encodeDecision(decision: Decision, request: Request, mayContinue: boolean): WireDecision {
  const { wants, graph, posts } = request;
  const plans = plannedRobots(request).map(({ id }) => {
    const plan = decision.plans?.find(({ robot }) => robot === id);
    const actions = plan?.actions.map((action) => encodeAction(action, request));
    return [id, actions ? { jobs: [...(plan?.jobs ?? [])], actions } : null] as const;
  });
  return {
    ...(graph && { graph: encodeGraphCalls(decision.graphCalls ?? [], request), ...(mayContinue && { more: false }) }),
    ...(wants.plans &&
      (isAtJobLevel(request) ? encodeOrders(decision, request) : { plans: Object.fromEntries(plans) })),
    ...(wants.message !== undefined && { message: encodeWords(decision.message ?? { text: '' }) }),
    ...(posts && { post: decision.post ? encodeWords(decision.post) : null }),
    ...(wants.notify?.length ? { notify: [...(decision.notify ?? [])] } : {}),
  };
}
