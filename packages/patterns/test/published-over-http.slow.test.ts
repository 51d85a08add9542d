import { cbba, coela, convention, dmas, hmas2, lease, roco } from '@teamgraph/patterns';
import { describe, expect, test } from 'vitest';
import { rulesOverHttp } from '../../planners/test/support/rules-over-http.ts';
import { play } from './play.ts';

describe.each([dmas, hmas2, roco, coela, cbba, convention, lease])('$name', (pattern) => {
  test.each([
    ['merom/hh', { planLevel: 'actions' }],
    ['merom/hh', { planLevel: 'jobs', worldStops: false, latency: 2 }],
    ['coalitions/small', { planLevel: 'actions', teams: 'per-robot' }],
    ['coalitions/small', { planLevel: 'jobs' }],
    ['downtown', { maxSteps: 30 }],
  ])('gives a model a schema that fits the rules’ replies on %s with %j', async (task, settings) => {
    const { planner, server, offSchema } = await rulesOverHttp();
    const { end, metrics } = await play(pattern, task, 6, { planner, ...settings });
    await server.stop();
    expect(offSchema).toEqual([]);
    expect(metrics.invalidDecisions).toBe(0);
    expect(end).toBe(task === 'downtown' ? 'step-limit' : 'completed');
  });
});
