import {
  type Action,
  defineEnvironment,
  type Environment,
  type RobotId,
  teamsOf,
  type World,
  type WorldContext,
  worldSettingsOf,
} from '@teamgraph/core';
import { observationFromView } from '@teamgraph/core/view';
import { type Options, optionsSchemaOf } from './options.ts';
import type { Session } from './session.ts';

async function createWorld(
  session: Session<'environment'>,
  task: string,
  options: Options,
  context: WorldContext,
): Promise<World> {
  const state = session.newState();
  const { seed, robots } = context;
  let progress = await session.call('world.create', {
    state,
    task,
    options,
    seed,
    robots,
    settings: worldSettingsOf(context),
  });
  let commands: { type: 'start' | 'abort' | 'break'; robot: RobotId; action?: Action }[] = [];
  const optional = {
    holds: (waiter, condition, target) =>
      session.callBlocking('world.holds', { state, waiter, condition, target }) ?? undefined,
    scene: (layer) => session.callBlocking('world.scene', { state, layer }),
    positionOf: (robot) => session.callBlocking('world.positionOf', { state, robot }),
    boundSteps: () => session.callBlocking('world.boundSteps', { state }),
    learn: (team, facts) => session.callBlocking('world.learn', { state, team, facts }),
  } satisfies Partial<World>;
  return {
    ...Object.fromEntries(session.about.offers.map((name) => [name, optional[name]])),
    start: (robot, action) => void commands.push({ type: 'start', robot, action }),
    abort: (robot) => void commands.push({ type: 'abort', robot }),
    breakDown: (robot) => void commands.push({ type: 'break', robot }),
    async step(maxSteps) {
      const params = { state, maxSteps, commands };
      commands = [];
      const { completionRate, finished, hasLostJobs, ...report } = await session.call('world.step', params);
      progress = { completionRate, finished, hasLostJobs };
      return report;
    },
    progress: () => progress,
    observe: (team) => observationFromView(session.callBlocking('world.observe', { state, team })),
    async close() {
      if (!session.hasEnded) await session.call('release', { state });
    },
  };
}

export function environmentOf(running: () => Session<'environment'>): Environment {
  const { name, description, version, tasks, options: declared } = running().about;
  const schema = optionsSchemaOf(declared);
  return defineEnvironment<Options>({
    name,
    description,
    version,
    tasks,
    options: schema,
    async load(task, given) {
      const options = schema.parse(given ?? {});
      const { team, ...described } = await running().call('task.load', { task, options });
      return {
        ...described,
        name: task,
        files: tasks.includes(task) ? [] : [task],
        ignoresFacts: !running().about.offers.includes('learn'),
        teams: teamsOf(...team),
        create: (context) => createWorld(running(), task, options, context),
      };
    },
  });
}
