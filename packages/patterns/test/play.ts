import { coalitions } from '@teamgraph/coalitions';
import { simulate } from '@teamgraph/core';
import { household } from '@teamgraph/household';
import { rulePlanner } from '@teamgraph/planners';
import { rescue } from '@teamgraph/rescue';

export const studyTasks = ['merom', 'beechwood'].flatMap((scene) =>
  ['ll', 'lh', 'hl', 'hh'].map((kind) => `${scene}/${kind}`),
);

const loaded = new Map();

export async function play(pattern, taskName, robots, options = {}) {
  const { seed = 1, mistakeRate, planner = rulePlanner({ mistakeRate }), patternOptions, ...settings } = options;
  const environment = [rescue, coalitions].find(({ tasks }) => tasks.includes(taskName)) ?? household;
  if (!loaded.has(taskName)) loaded.set(taskName, await environment.load(taskName, environment.options?.parse({})));
  const events = [];
  const onEvent = (event) => events.push(event);
  const task = loaded.get(taskName);
  const result = await simulate({
    environment,
    task,
    pattern,
    patternOptions,
    planner,
    robots,
    seed,
    settings,
    onEvent,
  });
  return { ...result, events, of: (type) => events.filter((event) => event.type === type) };
}

/** Each metric summed over the tasks and seeds. */
export async function sums(pattern, tasks, robots, seeds, options = {}) {
  const totals = {};
  for (const task of tasks) {
    for (let seed = 1; seed <= seeds; seed++) {
      const { metrics } = await play(pattern, task, robots, { ...options, seed });
      for (const [name, value] of Object.entries(metrics)) totals[name] = (totals[name] ?? 0) + Number(value);
    }
  }
  return { ...totals, meanCompletion: totals.completionRate / (tasks.length * seeds) };
}
