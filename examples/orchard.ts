import type { Briefing, World, WorldContext } from 'teamgraph';
import { defineEnvironment, observationOf, soloJob, teamsOf, timedWorld, z } from 'teamgraph';

const ROW_METRES = 60;
const PICK_STEPS = 5;

const briefing: Briefing = {
  mission: 'Pick every tree in the row.',
  rules: ['A picker walks a metre a step.', 'A tree can be picked once, by a picker that stands at it.'],
  robotTypes: [{ name: 'Picker', description: 'Walks along the row and picks fruit.' }],
  actions: [
    { name: 'walk_to', description: 'Walk to a tree.', arguments: { tree: { kind: 'id' } } },
    { name: 'pick', description: 'Pick the tree that you stand at.', arguments: { tree: { kind: 'id' } } },
  ],
  stepSeconds: 1,
  idleSteps: 60,
};

function createOrchard(context: WorldContext, treeCount: number): World {
  const random = context.random('trees');
  const trees = Array.from({ length: treeCount }, (_, index) => `tree_${index}`);
  const metres = new Map(trees.map((tree) => [tree, 1 + random.integer(ROW_METRES)]));
  const ripe = new Set(trees);
  const places = new Map<string, string>();
  const placeOf = (robot: string): string => places.get(robot) ?? 'gate';
  const distance = (from: string, to: string): number => Math.abs((metres.get(from) ?? 0) - (metres.get(to) ?? 0));

  return timedWorld(context, {
    duration: (robot, action) => (action.do === 'pick' ? PICK_STEPS : distance(placeOf(robot), String(action.tree))),
    finish(robot, action) {
      const tree = String(action.tree);
      if (!metres.has(tree)) return { error: { code: 'INVALID_TARGET', message: `There is no ${tree}.` } };
      if (action.do === 'walk_to') return void places.set(robot, tree);
      if (placeOf(robot) !== tree) return { error: { code: 'TOO_FAR', message: `It is not at ${tree}.` } };
      return ripe.delete(tree) ? { jobsDone: [tree] } : { error: { code: 'PICKED', message: `${tree} is bare.` } };
    },
    progress: () => ({ completionRate: 1 - ripe.size / treeCount, finished: ripe.size === 0 }),
    observe: (team) =>
      observationOf({
        jobs: [...ripe].map((tree) => soloJob(tree, `pick ${tree}, ${metres.get(tree)} m from the gate`, 'Picker')),
        robots: (context.teams[team] ?? []).map(({ id }) => ({ id, place: placeOf(id) })),
        actionsFor: ({ id: tree }, { place }) => [
          { action: { do: 'walk_to', tree }, steps: distance(place, tree), leaves: { place: tree } },
          { action: { do: 'pick', tree }, steps: PICK_STEPS },
        ],
        choices: () => [...ripe],
      }),
  });
}

export default defineEnvironment({
  name: 'orchard',
  description: 'Pickers clear a row of fruit trees',
  tasks: ['row'],
  options: z.strictObject({ trees: z.int().min(1).default(12).describe('Trees in the row') }),
  load: (name, { trees }) => ({
    name,
    briefing,
    defaultRobots: 3,
    teams: teamsOf('Picker'),
    create: (context) => createOrchard(context, trees),
  }),
});
