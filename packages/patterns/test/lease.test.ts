import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rulePlanner } from '@teamgraph/planners';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { lease, shape } from '../src/index.ts';
import { play, studyTasks, sums } from './play.ts';

const linkedTasks = ['merom', 'beechwood'].flatMap((scene) => [`${scene}/linked-light`, `${scene}/linked-heavy`]);

test.each([9, 15])('with %i robots it needs a fraction of what shape does', async (robots) => {
  const [ours, theirs] = [await sums(lease, studyTasks, robots, 4), await sums(shape, studyTasks, robots, 4)];
  const ratio = (metric) => ours[metric] / theirs[metric];
  expect(ours.meanCompletion).toBe(1);
  expect(ratio('missionSeconds')).toBeLessThan(1 / 4);
  expect(ratio('overheadSeconds')).toBeLessThan(1 / 8);
  expect(ratio('plannerCalls')).toBeLessThan(1 / 5);
  expect(ratio('messages')).toBeLessThan(1 / 4);
  expect(ratio('steps')).toBeLessThan(1);
});

test('it completes every task, with no race for an object, whenever an agent goes silent', () => {
  const cases = fc.record({
    task: fc.constantFrom(...studyTasks, ...linkedTasks),
    robots: fc.constantFrom(6, 9, 15),
    seed: fc.nat(),
    silentStep: fc.constantFrom(0, 1, 40, 120),
    jobsPerPlan: fc.constantFrom(1, 3, 12),
  });
  const check = async ({ task, robots, jobsPerPlan, ...settings }) => {
    const options = { ...settings, silentAgent: 'random', patternOptions: { jobsPerPlan } };
    const { end, metrics } = await play(lease, task, robots, options);
    expect([end, metrics.failedActions.OBJECT_CLAIMED]).toEqual(['completed', undefined]);
  };
  return fc.assert(fc.asyncProperty(cases, check), { seed: 20270102, numRuns: 60 });
});

test.each(['agent_0', 'agent_1'])('the others take over the route of a silent %s', async (silentAgent) => {
  const options = { silentAgent, silentStep: 1, patternOptions: { jobsPerPlan: 1 } };
  const { end, of } = await play(lease, 'merom/hl', 9, options);
  expect(end).toBe('completed');
  expect(of('job').filter(({ by }) => by === silentAgent.replace('agent', 'drone'))).toHaveLength(1);
});

test.each(['arm_0', 'jackal_1', 'drone_2'])('the work of a broken %s is taken over', async (brokenRobot) => {
  const task = brokenRobot.startsWith('drone') ? 'merom/hl' : 'merom/hh';
  const { end, metrics } = await play(lease, task, 9, { brokenRobot, breakStep: 45 });
  expect([end, metrics.failedActions.BROKEN]).toEqual(['completed', 1]);
});

test('only agents with work call the planner, and only their tasks are leased', async () => {
  const { metrics, of } = await play(lease, 'merom/lh', 15);
  expect(metrics.plannerCalls).toBe(1);
  const leases = of('graph').flatMap(({ entry }) => (entry.call?.op === 'lease' ? entry.call.holder : []));
  expect(leases).toEqual(of('plans').map(({ agent }) => agent));
});

test('teams that start out of reach split the work alike, without a word', async () => {
  const apart = (commonStart) =>
    play(lease, 'merom/hh', 9, { outages: [{ groups: 'each' }], patternOptions: { commonStart } });
  const plannedJobs = ({ of }) => of('plans').flatMap(({ step, plans }) => (step === 0 ? plans[0].jobs : []));
  const [common, separate] = [await apart(true), await apart(false)];
  expect(common.end).toBe('completed');
  expect(plannedJobs(common).toSorted()).toEqual([...new Set(plannedJobs(separate))].sort());
  expect(plannedJobs(separate)).toHaveLength(3 * plannedJobs(common).length);
});

test('the common start uses neither a hidden place nor a job that another agent was told of', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'lease-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const startsOf = async (knowledge, keysAt, goal) => {
    const file = join(folder, `${keysAt}-${goal}.yaml`);
    const objects = {
      keys: { weight: 'light', at: keysAt, hidden: true },
      cup: { weight: 'light', at: [4.3, 0.6] },
      pen: { weight: 'light', at: [-0.1, 0.4] },
    };
    const nodes = [
      { id: 'keys', goal: '(ontop keys armchair)' },
      { id: 'cup', goal: '(ontop cup fridge)' },
      { id: 'pen', goal: `(ontop pen ${goal})`, announcedTo: 2 },
    ];
    writeFileSync(file, JSON.stringify({ scene: 'merom', objects, nodes }));
    const { of } = await play(lease, file, 9, { knowledge, messageLoss: 1, maxSteps: 1 });
    expect([...of('replica'), ...of('reception').filter(({ fate }) => fate === 'arrived')]).toEqual([]);
    return of('graph').flatMap(({ entry }) => (entry.stamp.author === 'agent_0' ? (entry.call.spec?.data ?? []) : []));
  };
  const both = async (knowledge) => [
    await startsOf(knowledge, [-1.5, 1.2], 'coffee_table'),
    await startsOf(knowledge, [4.5, 4.0], 'childs_bed'),
  ];
  const [local, given] = [await both('local'), await both('given')];
  expect(new Set(local[0].flatMap(({ jobs }) => jobs))).toEqual(new Set(['keys', 'cup']));
  expect(local[1]).toEqual(local[0]);
  expect(given[1]).not.toEqual(given[0]);
});

test('a reply that gives a job to the wrong robot is asked for again', async () => {
  const rules = rulePlanner();
  const instructions = [];
  const plan = (request, context) => {
    const { decision } = rules.plan(request, context);
    if (instructions.push(request.instruction) > 1) return { decision };
    return { decision: { ...decision, jobs: decision.jobs.map((order) => ({ ...order, crew: ['drone_1'] })) } };
  };
  const options = { planLevel: 'jobs', teams: 'single', planner: { ...rules, plan } };
  const { end, of } = await play(lease, 'merom/ll', 9, options);
  expect(instructions).toEqual([undefined, expect.stringContaining('gave a1 to drone_1, but it is for drone_2')]);
  expect([end, ...of('plans').flatMap(({ plans }) => plans.map(({ robot }) => robot))]).toEqual([
    'completed',
    'drone_2',
  ]);
});

test('a team is told where a thing is only if it has been given a job with it', async () => {
  const task = 'generated:nodes=9,P=9,C=4/9,robots=9,rooms=18,hidden=1';
  const { end, of } = await play(lease, task, 9, { knowledge: 'local' });
  const booked = new Set();
  const told = [];
  for (const { to, content } of of('message').filter(({ content }) => content?.topic === 'award')) {
    for (const [job] of content.data.work?.bookings ?? []) booked.add(`${to} ${job.replace(/r(\d+)n1/, 'cargo_$1')}`);
    for (const { kind, subject } of content.facts) if (kind === 'object') told.push(booked.has(`${to} ${subject}`));
  }
  expect([end, new Set(told)]).toEqual(['completed', new Set([true])]);
});

test('the search shortens a mission whose order matters', async () => {
  const steps = async (effort) => (await play(lease, 'merom/hh', 3, { patternOptions: { effort } })).metrics.steps;
  expect(await steps(1)).toBeLessThan(await steps(0));
});

test('every wake-up by another agent is a message', async () => {
  const waits = await play(lease, 'merom/linked-light', 15);
  const waited = waits
    .of('action')
    .filter(({ action, step, startStep }) => action.condition === 'done' && step > startStep);
  expect(waited.length).toBeGreaterThan(0);
  expect(waits.metrics.messages).toBeGreaterThan(0);

  const { events, of } = await play(lease, 'downtown', 9, { maxSteps: 200 });
  const leasedAway = events.filter(
    ({ entry }) => entry?.call?.op === 'lease' && entry.call.holder !== entry.stamp.author,
  );
  expect(leasedAway.length).toBeGreaterThan(0);
  for (const { entry, timeMs } of leasedAway) {
    const { holder } = entry.call;
    const stage = events
      .slice(
        0,
        events.findIndex((event) => event.entry === entry),
      )
      .findLast((event) => event.stage && event.agent === holder);
    const isTold = of('message').some((message) => message.timeMs === timeMs && message.to.includes(holder));
    expect(isTold || 'RI'.includes(stage.stage)).toBe(true);
  }
});

test('it completes heavy work with teams grouped by type, and rescues people', async () => {
  expect((await play(lease, 'merom/hh', 9, { teams: 'by-type' })).end).toBe('completed');
  expect((await sums(lease, ['downtown'], 9, 3)).meanCompletion).toBeGreaterThan(0.7);
});
