// A simulator that knows nothing of teamgraph's code: it reads a JSON request a line, and writes a JSON reply a line.
import { createInterface } from 'node:readline';

const VALVES = 8;
const INSPECT_STEPS = 3;

const description = {
  briefing: {
    mission: 'Inspect every valve on the pipeline.',
    rules: ['A rover drives a metre a step.'],
    robotTypes: [{ name: 'Rover', description: 'Drives along the pipeline.' }],
    actions: [
      { name: 'inspect', description: 'Drive to a valve and inspect it.', arguments: { valve: { kind: 'id' } } },
    ],
    stepSeconds: 1,
    idleSteps: 60,
  },
  team: ['Rover'],
  defaultRobots: 3,
};

let rovers = new Map();
let valves = new Map();
const running = new Map();

const stepsTo = (rover, valve) => Math.abs(valves.get(valve) - rover.metres) + INSPECT_STEPS;

function viewOf(team) {
  const own = [...rovers.values()].filter((rover) => rover.team === team);
  const roleFor = (valve) => ({
    name: 'inspector',
    robotTypes: ['Rover'],
    actions: [{ do: 'inspect', valve }],
    steps: Object.fromEntries(own.map((rover) => [rover.id, stepsTo(rover, valve)])),
  });
  return {
    robots: own.map(({ id, metres }) => ({ id, place: `${metres} m` })),
    jobs: [...valves].map(([id, metres]) => ({ id, goal: `inspect ${id} at ${metres} m`, roles: [roleFor(id)] })),
  };
}

function state() {
  const teams = [...new Set([...rovers.values()].map(({ team }) => team))];
  return { completionRate: 1 - valves.size / VALVES, finished: valves.size === 0, views: teams.map(viewOf) };
}

function reset({ seed, robots }) {
  rovers = new Map(robots.map((robot) => [robot.id, { ...robot, metres: 0 }]));
  valves = new Map(
    Array.from({ length: VALVES }, (_, index) => [`valve_${index}`, ((seed + 7) * (index + 3) * 11) % 53]),
  );
  return state();
}

function step({ maxSteps, commands }) {
  for (const { type, robot, action } of commands) {
    if (type !== 'start') running.delete(robot);
    else
      running.set(robot, { ...action, left: valves.has(action.valve) ? stepsTo(rovers.get(robot), action.valve) : 1 });
  }
  const steps = Math.min(maxSteps, ...[...running.values()].map(({ left }) => left));
  const ended = [];
  const jobsDone = [];
  for (const [robot, run] of running) {
    run.left -= steps;
    if (run.left > 0) continue;
    running.delete(robot);
    if (valves.has(run.valve)) {
      rovers.get(robot).metres = valves.get(run.valve);
      valves.delete(run.valve);
      ended.push({ robot });
      jobsDone.push({ job: run.valve, by: robot });
    } else ended.push({ robot, error: { code: 'NOT_DUE', message: `${run.valve} needs no inspection.` } });
  }
  return { steps, ended, jobsDone, ...state() };
}

const handlers = { describe: () => description, reset, step };
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(handlers[request.type](request)));
}
