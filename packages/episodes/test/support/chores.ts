import { defineEnvironment, InputError, type Job, readTextFile, type World, type WorldContext, z } from 'teamgraph';

function createWorld(count: number, stepsEach: number, { random }: WorldContext): World {
  const draws = random('durations');
  const durations = new Map(Array.from({ length: count }, (_, index) => [`c${index}`, stepsEach + draws.integer(5)]));
  const running = new Map<string, { chore: string; left: number }>();
  const jobOf = (id: string): Job => ({
    id,
    goal: id,
    roles: [{ name: 'doer', robotTypes: ['Bot'] }],
    uses: [id],
    after: [],
  });
  return {
    start: (robot, { chore }) =>
      void running.set(robot, { chore: String(chore), left: durations.get(String(chore)) ?? 1 }),
    abort: (robot) => void running.delete(robot),
    step(maxSteps) {
      const steps = Math.min(maxSteps, ...[...running.values()].map(({ left }) => left));
      for (const work of running.values()) work.left -= steps;
      const ended = [...running].filter(([, { left }]) => left === 0);
      for (const [robot] of ended) running.delete(robot);
      const done = ended.filter(([, { chore }]) => durations.delete(chore));
      return {
        steps,
        ended: ended.map(([robot]) => ({ robot })),
        jobsDone: done.map(([by, { chore }]) => ({ job: chore, by })),
      };
    },
    progress: () => ({ completionRate: 1 - durations.size / count, finished: durations.size === 0 }),
    observe: () => ({
      jobs: [...durations.keys()].map(jobOf),
      job: (id) => (durations.has(id) ? jobOf(id) : undefined),
      robot: (id) => ({ id, place: 'home' }),
      describe: () => [],
      draft: () => ({
        cost: () => stepsEach,
        add: ({ id }, [robot]) =>
          robot ? [{ robot, action: { do: 'work', chore: id }, startStep: 0, endStep: stepsEach }] : [],
      }),
    }),
  };
}

/** A quick world for tests. A task file holds the number of chores. */
export default defineEnvironment({
  name: 'chores',
  tasks: ['three'],
  options: z.strictObject({ stepsEach: z.int().min(1).default(2), mission: z.string().default('Do every chore.') }),
  load(task, { stepsEach, mission }) {
    const count = task === 'three' ? 3 : Number(readTextFile(task));
    if (!(count > 0)) throw new InputError('expected a number of chores', { file: task, line: 1 });
    return {
      name: task.split(/[\\/]/).at(-1) ?? task,
      defaultRobots: 2,
      briefing: {
        mission,
        rules: [],
        robotTypes: [{ name: 'Bot', description: 'Does chores.' }],
        actions: [{ name: 'work', description: 'Do a chore.', arguments: { chore: { kind: 'id' } } }],
        stepSeconds: 1,
        idleSteps: 10,
      },
      teams: (robots) => Array.from({ length: robots }, () => ['Bot']),
      create: (context) => createWorld(count, stepsEach, context),
    };
  },
});
