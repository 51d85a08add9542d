import { z } from 'zod';
import type { Fact } from './contracts/fact.ts';
import type { Json, Section } from './contracts/json.ts';
import type { Job, Observation, RobotReport } from './contracts/observation.ts';
import type { Request, Roster } from './contracts/planner.ts';

/** Raised whenever a field of `RequestData` goes or changes its meaning. */
export const REQUEST_FORMAT = 1;

export interface ObservationData {
  readonly jobs: readonly Job[];
  /** Every robot that the agent has a report of. */
  readonly robots: readonly RobotReport[];
  readonly facts?: readonly Fact[];
  /** What `describe` gives. */
  readonly sections: readonly Section[];
}

type Services = 'roster' | 'observation' | 'sections' | 'question' | 'check';

/** The facts of a request, without its services. */
export interface RequestData extends Omit<Request, Services> {
  readonly format: typeof REQUEST_FORMAT;
  readonly roster: Pick<Roster, 'teams'>;
  readonly observation: ObservationData;
  readonly sections: readonly Section[];
  /** `schema` is a JSON Schema. */
  readonly question?: { readonly instruction: string; readonly schema: Json };
}

function observedFacts(observation: Observation, { teams }: Roster): Omit<ObservationData, 'sections'> {
  const robots = teams.flatMap((team) => team.robots.flatMap(({ id }) => observation.robot(id) ?? []));
  return { jobs: observation.jobs, robots, facts: observation.facts };
}

export function observationData(observation: Observation, roster: Roster): ObservationData {
  return { ...observedFacts(observation, roster), sections: observation.describe() };
}

/** A request ready for `JSON.stringify`, without the observation in words, which costs more than all the rest. */
export function requestFacts(request: Request): object {
  const { roster, observation, question } = request;
  return {
    format: REQUEST_FORMAT,
    ...request,
    toJSON: undefined,
    observation: observedFacts(observation, roster),
    sections: request.sections(),
    question: question && {
      instruction: question.instruction,
      schema: z.toJSONSchema(question.schema, { io: 'input', unrepresentable: 'any' }),
    },
  };
}

/** A request as plain data that survives JSON. `JSON.stringify(request)` gives the same. */
export function requestData(request: Request): RequestData {
  const observation = observationData(request.observation, request.roster);
  return JSON.parse(JSON.stringify({ ...requestFacts(request), observation }));
}
