import { convention, lease, scheduler } from '@teamgraph/patterns';
import { describe, expect, test } from 'vitest';
import { play } from './play.ts';

const doersOf = (episode) => Object.fromEntries(episode.of('job').map(({ job, by }) => [job, by]));

describe('convention', () => {
  test('deals the routes out in turn, and sends nothing', async () => {
    const episode = await play(convention, 'merom/hh', 9);
    expect(doersOf(episode)).toMatchObject({
      a1: 'arm_0',
      a2: 'arm_0',
      b2: 'arm_1',
      c2: 'arm_2',
      d2: 'arm_0',
      e2: 'arm_1',
    });
    expect(episode.metrics).toMatchObject({ completionRate: 1, plannerCalls: 3, graphCalls: 0, posts: 0 });
  });

  test.each([
    ['merom/linked-heavy', {}],
    ['merom/hh', { teams: 'by-type' }],
  ])('completes %s with %j, where teams depend on each other, with no message', async (task, settings) => {
    const episode = await play(convention, task, 9, settings);
    expect([episode.end, episode.of('message')]).toEqual(['completed', []]);
  });
});

describe('scheduler', () => {
  test('calls no planner, and beats lease where the order matters', async () => {
    const [own, rival] = [await play(scheduler, 'merom/linked-light', 9), await play(lease, 'merom/linked-light', 9)];
    expect(own.metrics).toMatchObject({ completionRate: 1, plannerCalls: 0 });
    expect(own.metrics.steps).toBeLessThan(rival.metrics.steps);
  });

  test.each([
    { brokenRobot: 'arm_0', breakStep: 30 },
    { brokenRobot: 'jackal_1', breakStep: 40 },
    { actionFailureRate: 0.2 },
    { waits: 'timed', planLength: 6, replan: 'team' },
  ])('completes with %j', async (settings) => {
    const episode = await play(scheduler, 'merom/linked-heavy', 9, { ...settings, patternOptions: { effort: 0.1 } });
    expect(episode.end).toBe('completed');
  });

  test('schedules a long mission a part at a time', async () => {
    const episode = await play(scheduler, 'generated:nodes=80,P=80', 9, { patternOptions: { effort: 0.01 } });
    expect(episode.end).toBe('completed');
  });

  test('searches for people, and escorts those that it finds', async () => {
    const { metrics } = await play(scheduler, 'downtown', 6, { maxSteps: 150 });
    expect(metrics.completionRate).toBeGreaterThan(0);
  });
});
