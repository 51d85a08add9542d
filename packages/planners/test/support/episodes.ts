import { coalitions } from '@teamgraph/coalitions';
import { type Planner, type Request, type Settings, simulate, type TraceEvent } from '@teamgraph/core';
import { household } from '@teamgraph/household';
import { builtInPatterns } from '@teamgraph/patterns';
import { rescue } from '@teamgraph/rescue';

export interface Case extends Settings {
  task: string;
  pattern: string;
  robots?: number;
  seed?: number;
}

/** An episode of a built-in task. `onRequest` sees each request before the planner does. */
export async function play(
  { task, pattern: name, robots, seed, ...settings }: Case,
  planner: Planner,
  onRequest: (request: Request) => void = () => {},
) {
  const environment = task.startsWith('downtown') ? rescue : task.startsWith('coalitions') ? coalitions : household;
  const pattern = builtInPatterns.find((candidate) => candidate.name === name);
  if (!pattern) throw new Error(`no pattern ${name}`);
  const events: TraceEvent[] = [];
  const plan: Planner['plan'] = (request, context) => {
    onRequest(request);
    return planner.plan(request, context);
  };
  const result = await simulate({
    environment,
    task: await environment.load(task, (environment.options?.parse({}) ?? {}) as never),
    pattern,
    planner: { ...planner, plan },
    robots,
    seed,
    settings,
    onEvent: (event) => events.push(event),
  });
  return { ...result, events };
}
