import {
  type Action,
  type ActionDefinition,
  definePattern,
  type Episode,
  type Pattern,
  type World,
  type WorldContext,
} from '@teamgraph/core';
import { firstDifference, plainRecording, record, withWorld } from '../recording.ts';
import type { Invariant } from '../types.ts';
import { draftProblem } from './observation-contract.ts';
import { breachIn } from './world-contract.ts';

const NO_SUCH_ID = 'no_such_thing';

/** The same world and team under a pattern that provokes what good plans seldom do. */
function probing(episode: Episode, pattern: Pattern): Episode {
  const { idleSteps } = episode.task.briefing;
  const maxSteps = Math.min(episode.settings?.maxSteps ?? Infinity, 2 * idleSteps + 20);
  return { ...episode, pattern, patternOptions: undefined, settings: { ...episode.settings, maxSteps } };
}

/** Stops each robot in the first of its actions that lasts more than a step. */
const aborter = definePattern({
  name: 'plan, then abort',
  memory: () => ({ actionsLeft: new Map<string, number>() }),
  triggers: () => ({ everySteps: 1 }),
  async turn(agent, { memory: { actionsLeft } }) {
    const midway = agent.robots.filter(
      ({ id, actions }) => actions.length > 0 && actions.length === actionsLeft.get(id),
    );
    const plans =
      agent.step === 0 ? (await agent.decide()).plans : midway.map(({ id }) => ({ robot: id, actions: [] }));
    for (const { id, actions } of agent.robots) actionsLeft.set(id, actions.length);
    for (const { robot, actions } of plans) actionsLeft.set(robot, actions.length);
    return plans;
  },
});

/** An aborted action is never heard of again. */
export const forgetsAbortedActions: Invariant = (episode) => breachIn(probing(episode, aborter));

function nonsense({ name, arguments: definitions }: ActionDefinition): Action {
  const values = Object.entries(definitions).map(([argument, definition]) => {
    if (definition.kind === 'integer') return [argument, definition.min];
    return [argument, definition.kind === 'id' ? NO_SUCH_ID : [NO_SUCH_ID]];
  });
  return { ...Object.fromEntries(values), do: name };
}

const blunderer = definePattern({
  name: 'every action, with unknown ids',
  memory: () => ({ turns: 0 }),
  turn(agent, { memory }) {
    const definition = agent.briefing.actions[memory.turns++];
    return definition && agent.robots.map(({ id }) => ({ robot: id, actions: [nonsense(definition)] }));
  },
});

/** Models make up ids, and give robots actions that they cannot do. The action must fail, and not the episode. */
export const survivesBadActions: Invariant = async (episode) => {
  const finding = await breachIn(probing(episode, blunderer));
  if (finding?.code !== 'PLUGIN_FAILED') return finding;
  const message = `${finding.message}. An action on an unknown id, as a model may give, must end with an error, not throw.`;
  return { ...finding, code: 'THROWS_ON_BAD_ACTION', message };
};

function lookAtEverything(world: World, { teams }: WorldContext, observed: ReadonlySet<number>): void {
  teams.forEach((own, team) => {
    if (observed.has(team)) return;
    const observation = world.observe(team);
    observation.describe();
    draftProblem(observation, own);
  });
  world.scene?.('truth');
  world.scene?.('belief');
  world.progress();
}

/** Patterns look at the world at different times, and would not be comparable if looking changed it. */
export const isUnchangedByObserving: Invariant = async (episode) => {
  const watched = withWorld(episode, (world, context) => {
    const observed = new Set<number>();
    return {
      observe(team) {
        observed.add(team);
        return world.observe(team);
      },
      step(maxSteps) {
        lookAtEverything(world, context, observed);
        observed.clear();
        return world.step(maxSteps);
      },
    };
  });
  const difference = firstDifference(await plainRecording(episode), await record(watched));
  const message =
    'The episode went otherwise when the world was looked at more often. observe(), drafts, progress() and scene() ' +
    'must change nothing and draw no random numbers.';
  return difference && { code: 'OBSERVING_CHANGES_WORLD', message, ...difference };
};
