import { signatureOf, termPatterns, wordPattern } from '@teamgraph/core';
import { z } from 'zod';
import { ANY_ROBOT, MAX_PRIORITY, WHOLE_MAP } from './answer.ts';
import { hasAreas } from './areas.ts';
import type { Situation } from './situation.ts';

const MAX_REASONING_CHARACTERS = 400;
const MAX_ID_CHARACTERS = 12;
const MIN_NEW_SUBTASKS = 4;
const MAX_PREREQUISITES = 4;
const MAX_AREAS = 4;
/** Past this, a list of the places would swamp the schema, and a corner is checked when it is used. */
const MAX_LISTED_PLACES = 400;

function listOf(ids: readonly string[]): z.ZodType {
  return z.array(ids.length > 0 ? z.enum(ids) : z.string()).max(ids.length);
}

/** The answer's schema with the tasks, robots and subtasks that can be named now, so that a small model can play. */
export function legalAnswers(situation: Situation): z.ZodType {
  const { observation, robots, primitives, jobs, protocols, subtasks } = situation;
  const oneOfEachType = [...new Map([...robots.values()].map(({ id, type }) => [type, id])).values()];
  const signatures = primitives.map((primitive) =>
    signatureOf(primitive, (argument) => {
      const lists = oneOfEachType.map((robot) => observation.choices?.(robot, primitive.name, argument));
      return lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))];
    }),
  );
  const tasks = [
    ...(jobs.length > 0 ? [wordPattern(jobs.map(({ id }) => id))] : []),
    ...termPatterns(signatures, true),
  ];
  const id = z.string().min(1).max(MAX_ID_CHARACTERS);
  const task = z.string().regex(new RegExp(`^(${tasks.join('|')})$`));
  const by = z.enum([ANY_ROBOT, ...new Set([...robots.values()].map(({ type }) => type)), ...robots.keys()]);
  const { places } = observation;
  const corner = places && places.ids.length <= MAX_LISTED_PLACES ? wordPattern(places.ids) : '[^:"]{1,40}';
  const area = hasAreas(places) && `${corner}:${corner}`;
  const delegations = protocols.map((protocol) => {
    const fitting = [...robots.values()].filter((robot) => protocol.fits?.(situation.capabilitiesOf(robot)) ?? true);
    return z.object({
      protocol: z.literal(protocol.name),
      robots: listOf(fitting.map((robot) => robot.id)),
      ...(area && { area: z.string().regex(new RegExp(`^(${WHOLE_MAP}|${area})$`)) }),
    });
  });
  return z.object({
    reasoning: z.string().max(MAX_REASONING_CHARACTERS),
    delegations:
      protocols.length > 0 ? z.array(z.union(delegations)).max(area ? MAX_AREAS : protocols.length) : listOf([]),
    subtasks: z
      .array(
        z.object({
          id,
          task,
          after: z.array(id).max(MAX_PREREQUISITES),
          by,
          priority: z.int().min(0).max(MAX_PRIORITY),
        }),
      )
      .max(tasks.length > 0 ? Math.max(MIN_NEW_SUBTASKS, jobs.length + robots.size) : 0),
    cancel: listOf([...subtasks.open.keys()]),
    hold: listOf([...robots.keys()]),
    ...(area && { avoid: z.array(z.string().regex(new RegExp(`^${area}$`))).max(MAX_AREAS) }),
  });
}
