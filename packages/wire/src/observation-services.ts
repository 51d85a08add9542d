// What a planner, a pattern or a protocol may ask about what its agent knows.
import {
  crewAmong,
  describeRequest,
  type Job,
  type Observation,
  type Places,
  type Reply,
  unknownName,
} from '@teamgraph/core';
import { jobSchema } from '@teamgraph/core/schemas';
import { Prompter, readReply, rulePlanner } from '@teamgraph/planners';
import { z } from 'zod';
import { type Services, type Session, service } from './session.ts';
import { action, crew, fact, handle, id, ids, jsonSchema, plans, reply, report, scheduled, section } from './shapes.ts';

const prompter = new Prompter();
const rules = rulePlanner();
const NO_USAGE = { inputTokens: null, cachedTokens: null, outputTokens: null, reasoningTokens: null };
const problems = z.array(z.string());
const steps = z.number().nullable().describe('null if it cannot be done');
const jobOrAction = z.union([id, action]).describe('A job’s id, or an action that the world can make a job of');
const ofRequest = z.strictObject({ request: handle });
const ofObservation = z.strictObject({ observation: handle });
const ofDraft = z.strictObject({ draft: handle });

function jobOf(observation: Observation, named: z.infer<typeof jobOrAction>): Job {
  const job =
    typeof named === 'string'
      ? (observation.job(named) ??
        unknownName(
          'job',
          named,
          observation.jobs.map((known) => known.id),
        ))
      : (observation.jobFor?.(named) ?? 'this world makes no jobs of single actions');
  if (typeof job === 'string') throw new Error(job);
  return job;
}

const observationAt = (at: number, { handles }: Session): Observation => handles.get('observation', at)[0].observation;

function placesAt(at: number, session: Session): Places {
  const { places } = observationAt(at, session);
  if (!places) throw new Error('this world has no places');
  return places;
}

export const observationServices: Services = {
  'request.observation': service(ofRequest, handle, (params, { handles }) => {
    const [{ request }, loan] = handles.get('request', params.request);
    return loan.lend('observation', request);
  }),
  'request.describe': service(ofRequest, z.array(section), (params, { handles }) =>
    describeRequest(handles.get('request', params.request)[0].request),
  ),
  'request.prompt': service(
    ofRequest,
    z.object({ messages: z.array(z.object({ role: z.string(), content: z.string() })), schema: jsonSchema }),
    (params, { handles }) => {
      const { messages, schema } = prompter.prompt(handles.get('request', params.request)[0].request);
      return { messages, schema };
    },
  ),
  'request.read': service(
    ofRequest.extend({ text: z.string().describe('A model’s reply to the prompt') }),
    reply.extend({ invalid: problems.optional() }),
    (params, { handles }) => {
      const [{ request }] = handles.get('request', params.request);
      const reading = readReply(
        { ...NO_USAGE, text: params.text, isCutOff: false },
        request,
        { ...prompter.form(), mayContinue: false },
        [],
      );
      return 'reply' in reading
        ? reading.reply
        : { invalid: 'problems' in reading ? reading.problems : ['the reply is not final'] };
    },
  ),
  'request.check': service(ofRequest.extend({ reply }), problems, (params, { handles }) =>
    handles.get('request', params.request)[0].request.check(params.reply as Reply),
  ),
  'request.rules': service(
    ofRequest,
    reply.describe('What the rule-based planner would reply'),
    (params, { handles }) => {
      const [{ request, context }] = handles.get('request', params.request);
      if (!context) throw new Error('a question’s rule cannot ask the rules');
      return rules.plan(request, context);
    },
  ),

  'observation.jobs': service(
    ofObservation,
    z.array(jobSchema),
    (params, session) => observationAt(params.observation, session).jobs,
  ),
  'observation.facts': service(
    ofObservation,
    z.array(fact),
    (params, session) => observationAt(params.observation, session).facts ?? [],
  ),
  'observation.robot': service(ofObservation.extend({ robot: id }), report.nullable(), (params, session) =>
    observationAt(params.observation, session).robot(params.robot),
  ),
  'observation.describe': service(
    ofObservation.extend({ focus: ids.optional() }),
    z.array(section),
    (params, session) => observationAt(params.observation, session).describe(params.focus),
  ),
  'observation.choices': service(
    ofObservation.extend({ robot: id, action: id, argument: id }),
    ids.nullable(),
    (params, session) =>
      observationAt(params.observation, session).choices?.(params.robot, params.action, params.argument),
  ),
  'observation.dryRun': service(
    ofObservation.extend({ plans }),
    problems,
    (params, session) => observationAt(params.observation, session).dryRun?.(params.plans) ?? [],
  ),
  'observation.draft': service(
    ofObservation.extend({ waits: z.enum(['timed', 'until']).optional(), reports: z.array(report).optional() }),
    handle,
    ({ observation: at, waits = 'timed', reports }, { handles }) => {
      const [{ observation, roster }, loan] = handles.get('observation', at);
      return loan.lend('draft', { observation, roster, draft: observation.draft({ waits, reports }) });
    },
  ),

  'draft.costs': service(
    ofDraft.extend({ tries: z.array(z.tuple([jobOrAction, crew])) }),
    z.array(steps),
    (params, { handles }) => {
      const [{ draft, observation }] = handles.get('draft', params.draft);
      return params.tries.map(([job, robots]) => draft.cost(jobOf(observation, job), robots));
    },
  ),
  'draft.bestCrew': service(
    ofDraft.extend({ job: jobOrAction, robots: ids }),
    z.object({ crew, cost: z.number() }).nullable(),
    (params, { handles }) => {
      const [{ draft, observation, roster }] = handles.get('draft', params.draft);
      return crewAmong(
        draft,
        jobOf(observation, params.job),
        params.robots.flatMap((robot) => roster.robot(robot) ?? []),
      );
    },
  ),
  'draft.add': service(ofDraft.extend({ job: jobOrAction, crew }), scheduled, (params, { handles }) => {
    const [{ draft, observation }] = handles.get('draft', params.draft);
    return draft.add(jobOf(observation, params.job), params.crew);
  }),
  'draft.closing': service(
    ofDraft.extend({ robot: id }),
    scheduled,
    (params, { handles }) => handles.get('draft', params.draft)[0].draft.closing?.(params.robot) ?? [],
  ),

  'places.list': service(
    ofObservation,
    z.array(z.object({ id, lastSeenStep: z.int().nullable() })),
    (params, session) => {
      const { places } = observationAt(params.observation, session);
      return places?.ids.map((place) => ({ id: place, lastSeenStep: places.lastSeenStep(place) })) ?? [];
    },
  ),
  'places.neighbours': service(ofObservation.extend({ place: id, robot: id }), ids, (params, session) =>
    placesAt(params.observation, session).neighbours(params.place, params.robot),
  ),
  'places.travelSteps': service(ofObservation.extend({ robot: id, from: id, to: id }), steps, (params, session) =>
    placesAt(params.observation, session).travelSteps(params.robot, params.from, params.to),
  ),
  'places.visit': service(ofObservation.extend({ robot: id, place: id }), action, (params, session) =>
    placesAt(params.observation, session).visit(params.robot, params.place),
  ),
};
