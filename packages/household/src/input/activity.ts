import { type Condition, formatCondition, parseBddl } from '@teamgraph/bddl';
import { InputError, type Place, type Task } from '@teamgraph/core';
import { readTextFile } from '@teamgraph/core/files';
import { z } from 'zod';
import { EXTENDED_VERBS } from '../briefing.ts';
import { checkPredicates, namesIn, plainGoals } from '../goals/goals.ts';
import { House } from '../model/house.ts';
import { STUDY_PACE } from '../model/pace.ts';
import type { Entity } from '../model/state.ts';
import { createTask } from '../task.ts';
import type { Scenario } from '../world/state.ts';
import { layOut, withoutSenses } from './activity-layout.ts';
import { Parts, readBddl } from './task-file.ts';

const MAX_QUOTED_GOAL_CHARACTERS = 1500;

export const activityOptionsSchema = z
  .strictObject({
    layoutSeed: z.int().min(0).describe('Lays out a BDDL activity the same way for every seed'),
    heavyShare: z
      .number()
      .min(0)
      .max(1)
      .describe('Share of a BDDL activity’s objects that are heavy (default: seeded)'),
  })
  .partial();

export type HouseholdOptions = z.infer<typeof activityOptionsSchema>;

function missionOf(name: string, goal: Condition): string {
  const activity = name.replace(/[-_]\d+$/, '').replaceAll('_', ' ');
  const text = withoutSenses(formatCondition(goal));
  const quoted = text.length <= MAX_QUOTED_GOAL_CHARACTERS ? ` Its goal: ${text}` : '';
  return `Do the activity "${activity}" in as few steps as you can.${quoted}`;
}

/** A BEHAVIOR activity. Each seed lays out a house of its own for it, unless the options fix the layout. */
export function taskFromActivity(file: string, { layoutSeed, heavyShare }: HouseholdOptions): Task {
  const placeOf = ({ line, column }: Place): Place => ({ file, line, column });
  const problem = readBddl(() => parseBddl(readTextFile(file)), placeOf);
  const { goal, objectsByType } = problem;
  checkPredicates(goal, placeOf);
  const parts = new Parts(() => ({ file }), '.');
  const types = parts.robotTypes();
  const robotPrefixes = types.map(({ idPrefix }) => idPrefix);
  const named = new Set(namesIn(goal, objectsByType));
  const opened = new Set(namesIn(goal, objectsByType, ['open']));
  const switched = new Set(namesIn(goal, objectsByType, ['toggled_on']));
  const furniture = new Set(problem.init.filter(({ predicate }) => predicate === 'inroom').map(({ args }) => args[0]));
  const moved = new Set([
    ...namesIn(goal, objectsByType, ['ontop', 'inside', 'under', 'onfloor', 'touching']),
    // Either side of `nextto` may move, so furniture does only when both are furniture.
    ...namesIn(goal, objectsByType, ['nextto'], furniture),
  ]);

  function scenarioFor(seed: number): Scenario {
    const { scene, objects, ids } = layOut(problem, {
      seed,
      heavyShare,
      robotPrefixes,
      named,
      opened,
      switched,
      moved,
    });
    const agent = [...named].find((name) => !ids.has(name));
    if (agent) throw new InputError(`the goal names ${agent}, but the robots stand in for the agent`, placeOf(goal));
    const house = new House({ scene, objects, placeInScene: () => ({ file }), placeInObjects: () => ({ file }) });
    const entities = new Map([...ids].map(([name, id]) => [name, house.byId.get(id) as Entity]));
    const goals = plainGoals(house, { objectsByType, entities }, goal, placeOf(goal));
    return { house, goals, types, verbs: EXTENDED_VERBS, pace: STUDY_PACE };
  }

  const firstSeed = layoutSeed ?? 1;
  const scenario = scenarioFor(firstSeed);
  return createTask({
    name: file,
    mission: missionOf(problem.name, goal),
    scenario,
    scenarioFor: (seed) => (layoutSeed !== undefined || seed === firstSeed ? scenario : scenarioFor(seed)),
    place: { file },
    files: [file, ...parts.files],
    info: { layoutSeed: firstSeed },
  });
}
