import { z } from 'zod';
import { WAIT, WAIT_UNTIL } from '../contracts/action.ts';

// The environment's contract as schemas, for what types cannot vouch for: other processes, and plug-ins under check.

const name = z.string().min(1);
const names = z.array(name);

const argumentSchema = z.union([
  z.strictObject({ kind: z.enum(['id', 'ids']) }),
  z.strictObject({ kind: z.literal('integer'), min: z.int(), max: z.int() }),
]);

export const briefingSchema = z.object({
  mission: name,
  rules: z.array(z.string()),
  jobRules: z.array(z.string()).optional(),
  robotTypes: z
    .array(z.object({ name, description: z.string(), idPrefix: name.optional(), capabilities: names.optional() }))
    .min(1),
  actions: z
    .array(
      z.object({
        name: name.refine((it) => it !== WAIT && it !== WAIT_UNTIL, 'the loop adds this action itself'),
        description: z.string(),
        arguments: z.record(name, argumentSchema),
        robotTypes: names.optional(),
      }),
    )
    .min(1),
  conditions: z.record(name, z.string()).optional(),
  stepSeconds: z.number().positive(),
  idleSteps: z.int().min(1),
});

export const roleSchema = z.object({ name, robotTypes: names.min(1) });

export const jobSchema = z.object({
  id: name,
  goal: name,
  roles: z.array(roleSchema),
  sharedRoles: z.boolean().optional(),
  uses: names,
  after: names,
  heldBy: names.optional(),
  background: z.boolean().optional(),
  releaseStep: z.int().min(0).optional(),
  deadlineStep: z.int().min(0).optional(),
});

export const robotReportSchema = z.object({
  id: name,
  place: z.string(),
  positionMetres: z.tuple([z.number(), z.number()]).optional(),
  holding: names.optional(),
});

export const progressSchema = z.object({
  completionRate: z.number().min(0).max(1).nullable(),
  finished: z.boolean(),
  hasLostJobs: z.boolean().optional(),
});

export const stepReportSchema = z
  .object({
    steps: z.int().min(1),
    ended: z.array(z.object({ robot: name, error: z.object({ code: name, message: name }).optional() })),
    jobsDone: z.array(z.object({ job: name, by: name.nullable(), evidence: z.string().optional() })),
    jobsLost: names,
    changes: z.array(
      z.object({
        kind: name,
        text: name,
        teams: z.array(z.int().min(0)),
        by: name.optional(),
        urgent: z.boolean().optional(),
      }),
    ),
    events: z.array(z.object({ name, data: z.custom<never>().optional() })),
  })
  .partial();
