import { z } from 'zod';
import type { Action } from '../../contracts/action.ts';
import type { Task, World, WorldContext } from '../../contracts/environment.ts';
import type { RobotId } from '../../contracts/json.ts';
import type { Observation } from '../../contracts/observation.ts';
import { observationOf } from '../observation.ts';
import {
  briefingSchema,
  jobSchema,
  progressSchema,
  robotReportSchema,
  roleSchema,
  stepReportSchema,
} from '../schemas.ts';
import { teamsOf } from '../teams.ts';
import { Channel, type ChildCommand } from './channel.ts';

const PROTOCOL_VERSION = 1;

const ids = z.array(z.string());
const descriptionSchema = z.object({
  briefing: briefingSchema,
  team: ids.min(1),
  defaultRobots: z.int().min(1),
  maxSteps: z.int().min(1).optional(),
});
const plannedRoleSchema = roleSchema.extend({
  actions: z.array(z.object({ do: z.string() }).catchall(z.union([z.string(), z.number(), ids]))).min(1),
  steps: z.record(z.string(), z.number().min(0)),
});
const viewSchema = z.object({
  robots: z.array(robotReportSchema),
  seen: z.array(robotReportSchema).optional(),
  jobs: z.array(jobSchema.extend({ roles: z.array(plannedRoleSchema), uses: ids.default([]), after: ids.default([]) })),
  text: z.string().optional(),
});

function observationFrom({ robots, seen, jobs, text }: z.output<typeof viewSchema>): Observation {
  const rolesByJob = new Map(jobs.map(({ id, roles }) => [id, roles]));
  return observationOf({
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
}

async function openWorld(channel: Channel, choice: object, { seed, robots, teams }: WorldContext): Promise<World> {
  const replySchema = stepReportSchema.extend({
    ...progressSchema.shape,
    views: z.array(viewSchema).length(teams.length),
  });
  let latest = await channel.request({ type: 'reset', ...choice, seed, robots }, replySchema);
  let commands: { type: 'start' | 'abort' | 'break'; robot: RobotId; action?: Action }[] = [];
  return {
    start: (robot, action) => void commands.push({ type: 'start', robot, action }),
    abort: (robot) => void commands.push({ type: 'abort', robot }),
    breakDown: (robot) => void commands.push({ type: 'break', robot }),
    async step(maxSteps) {
      const message = { type: 'step', maxSteps, commands };
      commands = [];
      latest = await channel.request(message, replySchema);
      return latest;
    },
    progress: () => latest,
    observe: (team) => observationFrom(latest.views[team] as z.output<typeof viewSchema>),
    close: () => channel.close(),
  };
}

/** Asks one child what the task is. Each episode then gets a child of its own. */
export async function loadStdioTask(child: ChildCommand, task: string, options: unknown): Promise<Task> {
  const choice = { protocol: PROTOCOL_VERSION, task, options };
  const describer = new Channel(child);
  const { team, ...description } = await describer
    .request({ type: 'describe', ...choice }, descriptionSchema)
    .finally(() => describer.close());
  return {
    ...description,
    name: task,
    teams: teamsOf(...team),
    async create(context) {
      const channel = new Channel(child);
      try {
        return await openWorld(channel, choice, context);
      } catch (error) {
        await channel.close();
        throw error;
      }
    },
  };
}
