import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type Agent,
  definePattern,
  type Episode,
  type Job,
  type Observation,
  type Planner,
  simulate,
  type Task,
  type TraceEvent,
  type TurnResult,
} from '@teamgraph/core';
import { onTestFinished } from 'vitest';
import { type LlmPlannerOptions, llmPlanner } from '../../src/index.ts';
import { completion, type MockServer } from './mock-server.ts';

const BEDS = ['north', 'south'];

/** Two beds to dig, a step each. A dry run refuses `south` before `north`. */
const garden: Task = {
  name: 'garden',
  defaultRobots: 1,
  briefing: {
    mission: 'Dig both beds.',
    rules: ['North comes first.'],
    robotTypes: [{ name: 'Digger', description: 'Digs.' }],
    actions: [{ name: 'dig', description: 'Digs a bed.', arguments: { bed: { kind: 'id' } } }],
    stepSeconds: 1,
    idleSteps: 5,
  },
  teams: (robots) => Array.from({ length: robots }, () => ['Digger']),
  create() {
    const dug = new Set<string>();
    const running = new Map<string, string>();
    const observe = (): Observation => {
      const roles = [{ name: 'digger', robotTypes: ['Digger'] }];
      const left = BEDS.filter((id) => !dug.has(id));
      const jobs = left.map((id): Job => ({ id, goal: `${id} is dug`, roles, uses: [], after: [] }));
      return {
        jobs,
        job: (id) => jobs.find((job) => job.id === id),
        robot: (id) => ({ id, place: 'shed' }),
        draft: () => ({ cost: () => Infinity, add: () => [] }),
        describe: () => [{ title: 'Soil', text: 'Dry.' }],
        choices: () => BEDS,
        dryRun: ([plan]) => (plan?.actions[0]?.bed === 'south' && left.includes('north') ? ['north is not dug'] : []),
      };
    };
    return {
      start: (robot, action) => void running.set(robot, String(action.bed)),
      abort: (robot) => void running.delete(robot),
      step() {
        const ended = [...running.keys()].map((robot) => ({ robot }));
        for (const bed of running.values()) dug.add(bed);
        running.clear();
        return { ended };
      },
      progress: () => ({ completionRate: dug.size / BEDS.length, finished: dug.size === BEDS.length }),
      observe,
    };
  },
};

export const DIG_BOTH = { plans: { digger_0: { jobs: BEDS, actions: ['dig(north)', 'dig(south)'] } } };
export const GOOD = completion(DIG_BOTH);

export interface GardenOptions extends Partial<Episode> {
  turn?: (agent: Agent) => Promise<TurnResult>;
}

export async function runGarden(planner: Planner, { turn, ...episode }: GardenOptions = {}) {
  const events: TraceEvent[] = [];
  const result = await simulate({
    environment: { name: 'garden' },
    task: garden,
    pattern: definePattern({ name: 'test', turn: turn ?? (async (agent) => (await agent.decide()).plans) }),
    planner,
    fullTrace: true,
    onEvent: (event) => events.push(event),
    ...episode,
    settings: { maxSteps: 2, ...episode.settings },
  });
  const outcomes = events.flatMap((event) => (event.type === 'decision' ? [event.outcome] : []));
  return { ...result, events, outcomes, calls: outcomes.flatMap((outcome) => outcome.calls ?? []) };
}

/** With pauses short enough for a test. */
export function plannerAt({ baseUrl }: Pick<MockServer, 'baseUrl'>, options: LlmPlannerOptions = {}): Planner {
  return llmPlanner({ model: 'mock', baseUrl, backoffSeconds: 0.005, onNotice: () => {}, ...options });
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}
