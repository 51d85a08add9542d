import { observationOf, soloJob } from '@teamgraph/core';
import { expect, test } from 'vitest';
import { assignedJobs, assignmentOf, openJobs, ownFocus, pairByCost, stepsToDo } from '../src/index.ts';

const steps = { lift: 5, carry: 6, sweep: 7, far: 9, near: 2 };
const job = (id, more) => soloJob(id, id, 'Bot', more);
const observation = observationOf({
  jobs: [
    job('lift', { uses: ['box'] }),
    job('carry', { uses: ['box'], after: ['lift'] }),
    job('sweep'),
    job('far', { background: true }),
    job('near', { background: true }),
  ],
  robots: [{ id: 'bot', place: 'here' }],
  actionsFor: ({ id }) => [{ action: { do: id }, steps: steps[id] }],
});
const [lift] = observation.jobs;
const bot = { id: 'bot', type: 'Bot', actions: [], broken: false };
const agent = {
  id: 'me',
  observation,
  intents: [],
  robots: [bot],
  roster: { team: () => ({ robots: [bot] }) },
  loop: { waits: 'timed' },
};
const ids = (jobs) => jobs.map(({ id }) => id);

test('a job is open until somebody speaks for what it uses', () => {
  expect(ids(openJobs(agent))).toEqual(['lift', 'sweep']);
  expect(ids(openJobs({ ...agent, intents: [{ kind: 'claim', job: 'carry', agent: 'you' }] }))).toEqual(['sweep']);
});

test('an assignment covers the route, and the focus adds background work by cost', () => {
  const given = { ...agent, intents: assignmentOf(agent, lift, agent) };
  expect(ids(assignedJobs(given))).toEqual(['lift', 'carry']);
  expect(ownFocus(given)).toEqual(['lift', 'carry', 'near', 'far']);
  expect(assignedJobs({ ...given, id: 'you' })).toEqual([]);
});

test('only idle, working robots make a bid', () => {
  const costs = [bot, { ...bot, broken: true }, { ...bot, actions: [{ do: 'sweep' }] }].map((robot) =>
    stepsToDo({ ...agent, robots: [robot] }, lift),
  );
  expect(costs).toEqual([5, Infinity, Infinity]);
});

test('pairs are made only where there is a cost', () => {
  const costs = { ax: 1, ay: 2, bx: 5 };
  expect(pairByCost(['a', 'b', 'c'], ['x', 'y'], (row, column) => costs[row + column]).join(' ')).toBe('a,y b,x');
});
