import { describe, expect, it } from 'vitest';
import { patternSource, scratch } from '../../episodes/test/support/scratch.ts';
import { completion, startMockServer } from '../../planners/test/support/mock-server.ts';
import { readResults, rerunRow, runBench, runTune, type TuneOptions } from '../src/index.ts';

const PAUSING = `patterns: ./mine.ts
robots: [1, 2]
latency: 1
pauseSeconds: { min: 0, max: 3, count: 4 }
stepsEach: [3, 1, 5]
messageLoss: [0, 0.5]
tune:
  objective: missionSeconds
  averageOver: messageLoss`;

function tuning(text: string) {
  const place = scratch({ 'mine.ts': patternSource(), 'e.yaml': `env: ./chores.ts\n${text}` });
  const common = { experiment: place.path('e.yaml'), out: place.path('out'), workers: 1, onNotice() {} };
  return { ...place, common, tune: (options: Partial<TuneOptions> = {}) => runTune({ ...common, ...options }) };
}

describe('tune', () => {
  it('finds the best setting, confirms it on seeds of its own, resumes, and writes a file that runs it', async () => {
    const { tune, path, read, common } = tuning(PAUSING);
    const { result, settings, gridEpisodes } = await tune();
    expect([settings, gridEpisodes]).toEqual([12, 480]);
    expect(result).toMatchObject({
      winner: { pauseSeconds: 0, stepsEach: 1 },
      confirmation: { isGain: true, firstSeed: 11, seeds: 20 },
    });
    const [searched, confirmed] = [[...readResults(path('out/search'))], [...readResults(path('out'))]];
    expect(searched.length + confirmed.length).toBe(result?.episodes);
    expect(searched.length).toBeLessThan(gridEpisodes / 1.5);
    expect(Math.max(...searched.map(({ seed }) => seed))).toBeLessThan(Math.min(...confirmed.map(({ seed }) => seed)));
    expect(confirmed.find(({ pattern }) => pattern === 'defaults')?.envOptions).toMatchObject({ stepsEach: 2 });

    const rows = read('out/results.jsonl');
    expect((await tune({ onProgress: () => expect.unreachable() })).result).toEqual(result);
    expect(read('out/results.jsonl')).toBe(rows);
    await runBench({
      ...common,
      experiment: result?.file ?? '',
      out: path('again'),
      overrides: { firstSeed: 11, seeds: 20 },
    });
    const metricsOf = (some: typeof confirmed) => some.map(({ metrics }) => metrics);
    expect(metricsOf([...readResults(path('again'))])).toEqual(
      metricsOf(confirmed.filter(({ pattern }) => pattern === 'tuned')),
    );
  });

  it('says what is wrong with a goal', async () => {
    const { tune, write } = tuning(PAUSING);
    await expect(tune({ tune: { objective: 'mision' } })).rejects.toThrow(/unknown metric "mision"/);
    await expect(tune({ tune: { objective: 'cost' } })).rejects.toThrow('no episode has a number for cost');
    await expect(tune({ tune: { limits: { steps: 0.5 } } })).rejects.toThrow(
      /none of the 12 settings tried keeps the limits.*steps is [\d.]+, and must be at most 0.5/,
    );
    write('e.yaml', 'env: ./chores.ts\nstepsEach: [1, 2]\ntune:\n  objective: speed');
    await expect(tune()).rejects.toThrow(/e\.yaml:4:\d+: unknown metric "speed"/);
    write('e.yaml', 'env: ./chores.ts');
    await expect(tune()).rejects.toThrow(/say what to tune for/);
    await expect(tune({ tune: { objective: 'steps' } })).rejects.toThrow(/nothing to search/);
  });

  it('fits its search to a model’s budget, and stops within one that is too small', async () => {
    const server = await startMockServer(() => completion({ plans: {} }));
    const { tune, path } = tuning(`patterns: individual\nrobots: 1\nmaxSteps: 1\nlatency: 1\nplanner: llm\nmodel: m
baseUrl: ${server.baseUrl}\ntemperature: { min: 0, max: 2, count: 41 }\ntune: { objective: plannerCalls, confirmSeeds: 5 }`);
    expect(await tune({ budget: { calls: 4 } })).toMatchObject({
      stopped: expect.stringContaining('budget'),
      spent: { calls: 4 },
    });
    const { result, spent } = await tune({ budget: { calls: 40 } });
    expect(result?.confirmation).toMatchObject({ isGain: false, planners: ['model m'] });
    expect([spent?.calls, server.received.length <= 40]).toEqual([server.received.length, true]);
    expect(await rerunRow(path('out/search'), 1, { onNotice() {} })).toMatchObject({ matches: true });
  });
});
