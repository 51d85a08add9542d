import {
  builtInPatterns,
  defineCoalitionsTask,
  defineHouseholdTask,
  describeRequest,
  rulePlanner,
  runEpisode,
} from 'teamgraph';
import { describe, expect, test } from 'vitest';

/** Two sites so far apart that no robot gets from one to the other before the episode ends. */
const sites = defineHouseholdTask({
  name: 'two sites',
  scene: {
    rooms: { west: { x: [0, 8], y: [0, 6] }, road: { x: [8, 192], y: [0, 6] }, east: { x: [192, 200], y: [0, 6] } },
    furniture: { west_table: { at: [1, 5], size: [1, 1] }, east_table: { at: [199, 5], size: [1, 1] } },
    starts: [
      [4, 2],
      [196, 2],
    ],
  },
  objects: {
    cup: { weight: 'light', at: [7, 1] },
    box: { weight: 'heavy', at: [6, 5] },
    pen: { weight: 'light', at: [193, 1] },
    crate: { weight: 'heavy', at: [194, 5] },
  },
  nodes: [
    { id: 'cup', goal: '(ontop cup west_table)' },
    { id: 'pen', goal: '(ontop pen east_table)' },
    { id: 'crate', goal: '(ontop crate east_table)' },
    { id: 'box', goal: '(ontop box west_table)', after: ['pen'] },
  ],
});

/** Each robot has one of two skills, whose jobs lie in opposite directions. */
const places = [
  [0, 0],
  [-20, 0],
  [-30, 9],
  [20, 0],
  [30, 9],
  [-40, 0],
  [0, 1],
];
const skills = defineCoalitionsTask({
  Q: [
    [1, 0],
    [0, 1],
  ],
  R: [
    [0, 0],
    [1, 0],
    [1, 0],
    [0, 1],
    [0, 1],
    [1, 0],
    [0, 0],
  ],
  T_e: [0, 9, 9, 5, 5, 9, 0],
  T_t: places.map(([x, y]) => places.map(([toX, toY]) => Math.hypot(toX - x, toY - y))),
  task_locations: places,
  precedence_constraints: null,
});

const worlds = {
  household: { task: sites, robots: 6, settings: { maxSteps: 1500 } },
  // The second team has only drones, which move nobody, so the first meets the same city whatever they do.
  rescue: {
    task: 'downtown',
    settings: { maxSteps: 60, aerialEscorts: false, teams: [['Ground', 'Aerial'], ['Aerial']] },
  },
  coalitions: { task: skills, robots: 2, settings: { maxSteps: 70, teams: 'by-type' } },
};

/** All that agent 0 is shown and does, and what agent 1's robots do. */
async function play(env, builtIn, holdsBack, settings) {
  const shown = [];
  const actions = [];
  const rules = rulePlanner();
  const plan = (request, context) => {
    if (request.agent === 'agent_0') shown.push(JSON.stringify([request, describeRequest(request)]));
    return rules.plan(request, context);
  };
  const turn = async (agent, context) => {
    const { seconds, news, robots, observation } = agent;
    if (agent.index === 0) shown.push(JSON.stringify([seconds, news, robots, observation.jobs, observation.facts]));
    const plans = await builtIn.turn(agent, context);
    if (agent.index === 0) shown.push(JSON.stringify(plans));
    if (agent.index === 0 || !holdsBack) return plans;
    // It still sets out, since all start side by side in two of the worlds, but then does nothing more.
    return agent.step === 0
      ? plans?.map((it) => ({ ...it, actions: it.actions.slice(0, 1), protocol: undefined }))
      : [];
  };
  const everySteps = worlds[env].settings.maxSteps / 10;
  const triggers = (options) => ({ everySteps, ...builtIn.triggers?.(options) });
  const result = await runEpisode({
    env,
    ...worlds[env],
    // A pattern of one agent for all is given one for each team.
    pattern: { ...builtIn, teams: undefined, triggers, turn },
    planner: { ...rules, plan },
    settings: {
      worldStops: false,
      knowledge: 'local',
      latency: 'seeded',
      latencyMedianSeconds: 2,
      ...worlds[env].settings,
      ...settings,
    },
    onEvent: (event) => event.type === 'action' && actions.push(event),
  });
  expect(result.stop).toBeUndefined();
  return { shown, actions };
}

describe.each(Object.keys(worlds))('in %s', (env) => {
  test.each(builtInPatterns)(
    'with every link cut, one team’s choices leave the other’s requests alone: $name',
    async (pattern) => {
      for (const cut of [{ outages: [{ groups: 'each' }] }, { messageLoss: 1 }]) {
        const [working, idling] = [await play(env, pattern, false, cut), await play(env, pattern, true, cut)];
        expect(idling.shown).toEqual(working.shown);
        if (pattern.name === 'individual') expect(idling.actions).not.toEqual(working.actions);
      }
    },
  );

  test('while with links, they do not', async () => {
    const shape = builtInPatterns.find(({ name }) => name === 'shape');
    expect((await play(env, shape, true, {})).shown).not.toEqual((await play(env, shape, false, {})).shown);
  });
});
