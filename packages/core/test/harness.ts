import { definePattern, definePlanner, simulate } from '../src/index.ts';

/**
 * A world of one-second steps in which each agent has one robot, or `robotsPerTeam`. `work(steps)` takes that long,
 * `fail()` fails, and `finish(job)` does one of the jobs. The task ends when all of them are done.
 */
export function workshop({ jobs = ['last'], robotsPerTeam = 1, dryRun = undefined } = {}) {
  return {
    name: 'workshop',
    defaultRobots: 2,
    briefing: {
      mission: 'Finish every job.',
      rules: [],
      robotTypes: [{ name: 'Bot', description: 'A robot.' }],
      actions: [
        { name: 'work', description: '', arguments: { steps: { kind: 'integer', min: 1, max: 1000 } } },
        { name: 'fail', description: '', arguments: {} },
        { name: 'finish', description: '', arguments: { job: { kind: 'id' } } },
        { name: 'shout', description: '', arguments: { team: { kind: 'integer', min: 0, max: 99 } } },
      ],
      stepSeconds: 1,
      idleSteps: 50,
    },
    teams: (robots) => Array.from({ length: robots / robotsPerTeam }, () => Array(robotsPerTeam).fill('Bot')),
    create() {
      const running = new Map();
      const open = new Map(jobs.map((id) => [id, { id, goal: id, roles: [], uses: [], after: [] }]));
      return {
        start: (robot, action) => running.set(robot, { action, left: action.steps ?? 1 }),
        abort: (robot) => running.delete(robot),
        step(maxSteps) {
          const steps = Math.min(maxSteps, ...[...running.values()].map(({ left }) => left));
          const report = { steps, ended: [], jobsDone: [], changes: [] };
          for (const [robot, run] of running) {
            run.left -= steps;
            if (run.left > 0) continue;
            running.delete(robot);
            const { action } = run;
            report.ended.push({ robot, error: action.do === 'fail' ? { code: 'FAILED', message: 'No.' } : undefined });
            if (action.do === 'finish' && open.delete(action.job)) report.jobsDone.push({ job: action.job, by: robot });
            if (action.do === 'shout') report.changes.push({ kind: 'noise', text: 'A shout.', teams: [action.team] });
          }
          return report;
        },
        progress: () => ({ completionRate: 1 - open.size / jobs.length, finished: open.size === 0 }),
        observe: () => ({
          jobs: [...open.values()],
          job: (id) => open.get(id),
          robot: (id) => ({ id, place: 'bench' }),
          describe: () => [],
          dryRun,
        }),
      };
    },
  };
}

export const work = (steps) => ({ do: 'work', steps });
export const finish = (job = 'last') => ({ do: 'finish', job });

/** A plan for the agent's first robot. */
export const plan = (agent, ...actions) => [{ robot: agent.robots[0].id, actions }];

/** A planner whose call takes `seconds(request)` and gives `decision(request)`. */
export function scripted(seconds = () => 1, decision = () => ({})) {
  return definePlanner({
    name: 'scripted',
    plan: (request) => ({
      decision: decision(request),
      calls: [{ inputTokens: 10, outputTokens: 2, measuredSeconds: seconds(request) }],
    }),
  });
}

export async function play(turn, { pattern = {}, task = workshop(), planner = scripted(), robots, ...rest } = {}) {
  const events = [];
  const { seed, metrics, signal, ...settings } = rest;
  const result = await simulate({
    environment: { name: 'toy' },
    task,
    pattern: definePattern({ name: 'tested', turn, ...pattern }),
    planner,
    robots,
    seed,
    metrics,
    signal,
    settings,
    onEvent: (event) => events.push(event),
  });
  return { ...result, events, of: (type) => events.filter((event) => event.type === type) };
}
