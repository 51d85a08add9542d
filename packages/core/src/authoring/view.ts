// A world in another process describes itself in plain data.
import { z } from 'zod';
import type { Observation } from '../contracts/observation.ts';
import { observationOf } from './observation.ts';
import { briefingSchema, jobSchema, robotReportSchema, roleSchema } from './schemas.ts';

export const factSchema = z.strictObject({
  kind: z.string(),
  subject: z.string(),
  step: z.int(),
  value: z.json(),
  text: z.string(),
});

const ids = z.array(z.string());
export const taskDescriptionSchema = z.object({
  briefing: briefingSchema,
  team: ids.min(1),
  defaultRobots: z.int().min(1),
  maxSteps: z.int().min(1).optional(),
});
const plannedRoleSchema = roleSchema.extend({
  actions: z.array(z.object({ do: z.string() }).catchall(z.union([z.string(), z.number(), ids]))).min(1),
  steps: z.record(z.string(), z.number().min(0)),
});
/** What one team knows. Each role says how it is filled, since the other process cannot be asked for every draft. */
export const viewSchema = z.object({
  robots: z.array(robotReportSchema),
  seen: z.array(robotReportSchema).optional(),
  jobs: z.array(jobSchema.extend({ roles: z.array(plannedRoleSchema), uses: ids.default([]), after: ids.default([]) })),
  facts: z.array(factSchema).optional(),
  text: z.string().optional(),
});

export function observationFromView({ robots, seen, jobs, facts, text }: z.output<typeof viewSchema>): Observation {
  const rolesByJob = new Map(jobs.map(({ id, roles }) => [id, roles]));
  const observation = observationOf({
    robots,
    seen,
    jobs,
    describe: () => text ?? [],
    actionsFor(job, robot, roleIndex) {
      const role = rolesByJob.get(job.id)?.[roleIndex];
      const isOwn = robots.some(({ id }) => id === robot.id);
      const steps = role?.steps[robot.id] ?? (isOwn ? undefined : Math.max(1, ...Object.values(role?.steps ?? {})));
      if (!role || steps === undefined) return undefined;
      return role.actions.map((action) => ({ action, steps: steps / role.actions.length }));
    },
  });
  const withFacts: Observation = { ...observation, facts, snapshot: () => withFacts };
  return withFacts;
}
