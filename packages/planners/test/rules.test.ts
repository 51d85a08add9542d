import { createRandom, defaultLoopOptions } from '@teamgraph/core';
import { describe, expect, test } from 'vitest';
import { rulePlanner } from '../src/index.ts';

const job = (id, more = {}) => ({
  id,
  goal: id,
  roles: [{ name: 'doer', robotTypes: ['Bot'] }],
  uses: [id],
  after: [],
  ...more,
});
const claim = (agent, id, sinceSeconds, kind = 'claim') => ({
  kind,
  job: id,
  agent: `agent_${agent}`,
  robots: [`bot_${agent}`],
  sinceSeconds,
});
const failure = (id, step) => ({
  robot: 'bot_1',
  action: { do: 'do', target: id },
  code: 'NO',
  message: '',
  step,
  jobs: [id],
});

/** What agent_1 of three, with one robot each, decides. A job is one action, and earlier jobs in the list cost less. */
function decide({ jobs = [job('near'), job('far')], robot = {}, wants = {}, mistakeRate = 0, seed = 1, ...more } = {}) {
  const teams = [0, 1, 2].map((index) => ({
    agent: `agent_${index}`,
    index,
    robots: [{ id: `bot_${index}`, type: 'Bot', team: index }],
  }));
  const draft = () => {
    let step = 0;
    return {
      cost: (one) => step + 1 + jobs.indexOf(one),
      add: ({ id }, [doer]) => [{ robot: doer, action: { do: 'do', target: id }, startStep: step, endStep: ++step }],
    };
  };
  const request = {
    agent: 'agent_1',
    step: 100,
    causes: ['plans-ended'],
    briefing: { idleSteps: 50 },
    actions: [],
    loop: defaultLoopOptions,
    roster: { teams, team: (id) => teams[id.slice(6)], robot: (id) => teams[id.slice(4)].robots[0] },
    robots: [{ ...teams[1].robots[0], actions: [], jobs: [], failures: [], broken: false, ...robot }],
    observation: { jobs, job: (id) => jobs.find((one) => one.id === id), draft },
    failures: [],
    intents: [],
    reports: [],
    wants: { plans: true, ...wants },
    ...more,
  };
  return rulePlanner({ mistakeRate }).plan(request, { random: createRandom(seed, 'test') }).decision;
}

const taken = (options) => decide(options).plans.flatMap(({ jobs = [] }) => jobs);

describe('choosing', () => {
  test('it takes the cheapest ready job, and leaves the others to other agents', () => {
    expect(taken()).toEqual(['near']);
    expect(taken({ jobs: [job('second', { after: ['first'] }), job('first')] })).toEqual(['first']);
  });

  test('it goes on along one object’s route until the plan is full', () => {
    const route = [...Array(9).keys()].map((n) => job(`n${n}`, { uses: ['box'], after: n > 0 ? [`n${n - 1}`] : [] }));
    expect(taken({ jobs: route })).toEqual(['n0', 'n1', 'n2', 'n3', 'n4', 'n5']);
  });

  test('a claim covers the job’s objects', () => {
    const jobs = [job('near', { uses: ['box'] }), job('next', { uses: ['box'], after: ['near'] }), job('far')];
    expect(taken({ jobs, intents: [claim(2, 'next', 5)] })).toEqual(['far']);
  });

  test.each([
    ['the earlier claim', [claim(1, 'near', 5), claim(0, 'near', 6)], {}, 'near'],
    ['the earlier claim of another', [claim(1, 'near', 6), claim(2, 'near', 5)], {}, 'far'],
    ['the lower index', [claim(1, 'near', 5), claim(0, 'near', 5)], {}, 'far'],
    ['an assignment over a claim', [claim(1, 'near', 9, 'assign'), claim(0, 'near', 1)], {}, 'near'],
    ['holding over an assignment', [claim(0, 'near', 1, 'assign')], { heldBy: ['bot_1'] }, 'near'],
    ['another’s holding', [claim(1, 'near', 1, 'assign')], { heldBy: ['bot_2'] }, 'far'],
  ])('a conflict goes to %s', (_, intents, near, expected) => {
    expect(taken({ intents, jobs: [job('near', near), job('far')] })).toEqual([expected]);
  });

  test('work under way is resumed, unless it is lost or an assignment displaces it', () => {
    const robot = { actions: [{ do: 'do', target: 'far' }], jobs: ['far'] };
    expect(decide({ robot }).plans).toEqual([]);
    expect(taken({ robot, intents: [claim(0, 'far', 1)] })).toEqual(['near']);
    expect(taken({ robot, intents: [claim(1, 'near', 1, 'assign')] })).toEqual(['near']);
  });

  test('after two identical failures it leaves the job for a while', () => {
    expect(taken({ robot: { failures: [failure('near', 99)] } })).toEqual(['near']);
    expect(taken({ robot: { failures: [failure('near', 98), failure('near', 99)] } })).toEqual(['far']);
    expect(taken({ robot: { failures: [failure('near', 8), failure('near', 9)] } })).toEqual(['near']);
  });

  test('with a focus it takes those jobs, in order, and no others', () => {
    const jobs = [job('a'), job('b'), job('c')];
    expect(taken({ jobs, focus: ['c', 'b'] })).toEqual(['c', 'b']);
  });
});

describe('talking', () => {
  const known = (...flags) => ({
    notify: [0, 2].map((index, at) => ({ agent: `agent_${index}`, intentKnown: flags[at] })),
  });
  const jobs = [job('near')];

  test('a new claim goes to those whose intent is unknown, and an old one to nobody', () => {
    expect(decide({ jobs, wants: known(true, false) }).notify).toEqual(['agent_2']);
    expect(decide({ jobs, wants: known(true, false), intents: [claim(1, 'near', 1)] }).notify).toBeUndefined();
  });

  test('the loser of a conflict is notified, and so is an idle agent for work left lying', () => {
    const intents = [claim(1, 'near', 1), claim(0, 'near', 2)];
    expect(decide({ jobs, wants: known(true, true), intents }).notify).toEqual(['agent_0']);
    expect(decide({ wants: known(true, true), intents }).notify).toEqual(['agent_0', 'agent_2']);
  });

  test('a message releases what it no longer holds', () => {
    const { message } = decide({ wants: { message: 'Tell.' }, intents: [claim(1, 'near', 2), claim(0, 'near', 1)] });
    expect(message.intents.map(({ kind, job }) => `${kind} ${job}`)).toEqual(['release near', 'claim far']);
  });

  test('a leader leaves work with whoever has it, and shares out the rest', () => {
    const wants = { plans: false, message: 'Assign.', assign: ['agent_0', 'agent_2'] };
    const { message } = decide({ wants, intents: [claim(2, 'near', 1)] });
    const assigned = message.intents.filter(({ kind }) => kind === 'assign').map(({ job, agent }) => [job, agent]);
    expect(assigned).toEqual([
      ['near', 'agent_2'],
      ['far', 'agent_1'],
    ]);
  });
});

test('mistakes are seeded, and come at about the given rate', () => {
  const claims = (mistakeRate) =>
    [...Array(600).keys()].map(
      (seed) => decide({ seed, mistakeRate, wants: { message: 'Tell.' } }).message.intents.length,
    );
  const missed = (mistakeRate) => claims(mistakeRate).filter((count) => count === 0).length;
  expect(claims(0.3)).toEqual(claims(0.3));
  expect(missed(0)).toBe(0);
  // One slip in three is a missed claim.
  expect(missed(0.6) / 600).toBeCloseTo(0.2, 1);
});
