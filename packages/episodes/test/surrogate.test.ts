import { createRandom, type TraceEvent } from '@teamgraph/core';
import { surrogatePlanner } from '@teamgraph/planners';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { measureLatency } from '../../planners/src/surrogate/latency-fit.ts';
import { estimateRate, trial } from '../../planners/src/surrogate/likelihood.ts';
import { replayTrace, runEpisode } from '../src/index.ts';
import { scratch } from './support/scratch.ts';

const SLIPS = ['overlook', 'misassign', 'falseClaim', 'wrongAction', 'padWait', 'cutWait'];
const SLOPPY = { ...Object.fromEntries(SLIPS.map((slip) => [slip, 0.1])), name: 'sloppy' };

const play = (surrogate: unknown, settings: object = {}, more: object = {}) =>
  runEpisode({ task: 'merom/hh', robots: 9, planner: 'surrogate', settings: { surrogate, ...settings }, ...more });

describe('the surrogate planner', () => {
  it.each(['centralized', 'shape'])('is the rule-based planner under %s when slipScale is 0', async (pattern) => {
    const { metrics } = await runEpisode({ task: 'merom/hh', robots: 9, pattern });
    expect((await play(SLOPPY, { slipScale: 0 }, { pattern })).metrics).toEqual(metrics);
  });

  it.each([...SLIPS, 'randomChoice'])('plays otherwise for its rate of %s alone', async (slip) => {
    const withRate = (rate: number) => play({ [slip]: rate }, { maxSteps: 100 }, { task: 'beechwood/hh', robots: 15 });
    const [right, wrong] = [await withRate(0), await withRate(1)];
    expect(wrong.metrics).not.toEqual(right.metrics);
  });

  it('never makes an episode fail, whatever its rates, the world, the pattern and the level of plans', () =>
    fc.assert(
      fc.asyncProperty(
        fc.record(
          Object.fromEntries([...SLIPS, 'randomChoice', 'catchSlip'].map((slip) => [slip, fc.constantFrom(0, 0.2, 1)])),
        ),
        fc.constantFrom('merom/hh', 'downtown', 'coalitions/medium'),
        fc.constantFrom('centralized', 'chain', 'shape', 'lease', 'hmas-2', 'orchestrator', 'cbba'),
        fc.constantFrom('actions', 'jobs'),
        async (profile, task, pattern, planLevel) => {
          const { stop } = await play(profile, { planLevel, maxSteps: 40, maxCalls: 40 }, { task, pattern });
          expect(stop?.code ?? 'MAX_CALLS').toMatch(/CALLS/);
        },
      ),
      { seed: 1, numRuns: 25 },
    ));

  it('takes time by its tokens, gives invalid replies, replays, and is named with its profile', async () => {
    const { path } = scratch({
      'slow.yaml': 'invalidReply: 0.05\nlatency: { baseSeconds: 1, secondsPerThousandInputTokens: 2 }',
    });
    const events: TraceEvent[] = [];
    const result = await play(
      path('slow.yaml'),
      { maxSteps: 60 },
      { trace: path('t.jsonl'), onEvent: (event: TraceEvent) => events.push(event) },
    );
    const calls = events.flatMap((event) => (event.type === 'decision' ? (event.outcome.calls ?? []) : []));
    for (const { measuredSeconds, inputTokens } of calls)
      expect(measuredSeconds).toBeCloseTo(1 + (inputTokens ?? 0) / 500);
    expect(calls.some(({ refusedBy }) => refusedBy === 'schema')).toBe(true);
    expect([result.surrogate, result.model]).toEqual(['slow', undefined]);
    expect((await replayTrace(path('t.jsonl'))).matches).toBe(true);
  });

  it.each([
    ['padWait: 0.1\noverlook: 1.5', /p\.yaml:2:\d+: overlook/],
    ['padWait: 0.1\n\nwrongActions: 0.1', /p\.yaml:3:\d+: .*did you mean "wrongAction"/],
  ])('refuses the profile %j with its line', (text, message) => {
    const { path } = scratch({ 'p.yaml': text });
    expect(() => surrogatePlanner({ surrogate: path('p.yaml') })).toThrow(message);
  });
});

describe('the measurements of a calibration', () => {
  it('give the textbook interval of a likelihood ratio', () => {
    const { value, low, high } = estimateRate([{ ...trial(true), hits: 20, misses: 80 }]);
    expect([value, low, high]).toEqual([0.2, 0.13, 0.286].map((rate) => expect.closeTo(rate, 2)));
    expect(estimateRate([{ ...trial(false), misses: 100 }])).toMatchObject({
      value: 0,
      high: expect.closeTo(0.019, 3),
    });
  });

  it('recover how time follows tokens', () => {
    const random = createRandom(1, 'calls');
    const calls = Array.from({ length: 150 }, () => {
      const [inputTokens, outputTokens] = [1000 + random.integer(4000), 50 + random.integer(400)];
      return {
        inputTokens,
        outputTokens,
        measuredSeconds: (2 + inputTokens / 2000 + outputTokens / 50) * (0.9 + random.next() / 5),
      };
    });
    const fitted = measureLatency(calls);
    const truth = { baseSeconds: 2, secondsPerThousandInputTokens: 0.5, secondsPerThousandOutputTokens: 20 };
    for (const [key, term] of Object.entries(truth)) {
      const { low, high } = fitted[key as keyof typeof truth];
      expect([low < term, term < high, high - low < term / 2]).toEqual([true, true, true]);
    }
  });
});
