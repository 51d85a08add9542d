import fc from 'fast-check';
import { expect, test } from 'vitest';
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
