import { z } from 'zod';
import type { Action } from '../../contracts/action.ts';
import type { Task, World, WorldContext } from '../../contracts/environment.ts';
import type { RobotId } from '../../contracts/json.ts';
import { progressSchema, stepReportSchema } from '../schemas.ts';
import { teamsOf } from '../teams.ts';
import { observationFromView, taskDescriptionSchema, viewSchema } from '../view.ts';
import { Channel, type ChildCommand } from './channel.ts';

const PROTOCOL_VERSION = 1;

async function openWorld(channel: Channel, choice: object, context: WorldContext): Promise<World> {
  const { seed, robots, teams, knowledge, varyLayout } = context;
  const replySchema = stepReportSchema.extend({
    ...progressSchema.shape,
    boundSteps: z.int().min(0).nullish(),
    views: z.array(viewSchema).length(teams.length),
  });
  let latest = await channel.request({ type: 'reset', ...choice, seed, robots, knowledge, varyLayout }, replySchema);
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
    boundSteps: () => latest.boundSteps ?? null,
    observe: (team) => observationFromView(latest.views[team] as z.output<typeof viewSchema>),
    close: () => channel.close(),
  };
}

/** Asks one child what the task is. Each episode then gets a child of its own. */
export async function loadStdioTask(child: ChildCommand, task: string, options: unknown): Promise<Task> {
  const choice = { protocol: PROTOCOL_VERSION, task, options };
  const describer = new Channel(child);
  const { team, ...description } = await describer
    .request({ type: 'describe', ...choice }, taskDescriptionSchema)
    .finally(() => describer.close());
  return {
    ...description,
    name: task,
    ignoresFacts: true,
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
