import { coalitions, defineCoalitionsTask } from '@teamgraph/coalitions';
import { definePattern, simulate } from '@teamgraph/core';
import { rulePlanner } from '@teamgraph/planners';

/** Places on a line, so that a trip takes the difference of their numbers. Jobs are `[x, skills, work]`. */
export function onALine(Q, jobs, precedence = null, endX = 0) {
  const xs = [0, ...jobs.map(([x]) => x), endX];
  const none = Q[0].map(() => 0);
  return {
    Q,
    R: [none, ...jobs.map(([, skills]) => skills), none],
    T_e: [0, ...jobs.map(([, , work]) => work), 0],
    T_t: xs.map((from) => xs.map((to) => Math.abs(to - from))),
    task_locations: xs.map((x) => [x, 0]),
    precedence_constraints: precedence,
  };
}

export async function play(
  instance,
  pattern,
  { seed = 1, robots = undefined, patternOptions = undefined, ...settings } = {},
) {
  const task = typeof instance === 'string' ? await coalitions.load(instance, {}) : defineCoalitionsTask(instance);
  const events = [];
  const onEvent = (event) => events.push(event);
  const result = await simulate({
    environment: coalitions,
    task,
    pattern,
    patternOptions,
    planner: rulePlanner(),
    seed,
    robots,
    settings,
    onEvent,
  });
  return { ...result, of: (type) => events.filter((event) => event.type === type) };
}

/** Gives each robot its actions at the start, and hands every later turn's agent to `look`. */
export function scripted(script, look = (_agent) => {}) {
  return definePattern({
    name: 'scripted',
    loop: { planLength: 'unlimited' },
    turn(agent) {
      if (agent.step > 0) return void look(agent);
      return agent.robots.map(({ id }) => ({ robot: id, actions: script[id] ?? [] }));
    },
  });
}

export const doing = (...jobs) =>
  jobs.flatMap((job) => [
    { do: 'go_to', place: `job_${job}` },
    { do: 'work', job: `job_${job}` },
  ]);

/** The optimum over every order and every crew, by the rules as the docs state them. */
export function bruteForce({ Q, R, T_e, T_t, precedence_constraints }) {
  const end = R.length - 1;
  const trip = (from, to) => Math.max(1, Math.ceil(T_t[from][to]));
  const crews = Array.from({ length: 2 ** Q.length }, (_, bits) =>
    [...Q.keys()].filter((robot) => (bits >> robot) & 1),
  );
  const search = (robots, ends) => {
    const left = [...R.keys()].filter((job) => job > 0 && job < end && !(job in ends));
    if (left.length === 0) return Math.max(...robots.map(({ at, free }) => free + trip(at, end)));
    return Math.min(
      ...left.flatMap((job) => {
        const before = (precedence_constraints ?? [])
          .filter(([, after]) => after === job)
          .map(([first]) => ends[first] ?? Infinity);
        if (before.includes(Infinity)) return [];
        return crews
          .filter((crew) => R[job].every((needed, skill) => !needed || crew.some((robot) => Q[robot][skill])))
          .map((crew) => {
            const free =
              Math.max(...before, ...crew.map((robot) => robots[robot].free + trip(robots[robot].at, job))) + T_e[job];
            return search(
              robots.map((robot, index) => (crew.includes(index) ? { at: job, free } : robot)),
              { ...ends, [job]: free },
            );
          });
      }),
    );
  };
  return search(
    Q.map(() => ({ at: 0, free: 0 })),
    {},
  );
}
