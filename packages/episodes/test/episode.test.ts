import { defineMetric, definePattern, definePlanner, schemaKeys, settingsSchema } from '@teamgraph/core';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { traceExports } from '../../sweeps/src/index.ts';
import { readTrace, replayTrace, runEpisode, SHARED_KEYS } from '../src/index.ts';
import chores from './support/chores.ts';
import { patternSource, scratch } from './support/scratch.ts';

describe('runEpisode', () => {
  it('has a default for everything, and takes names in any letter case', async () => {
    expect(await runEpisode()).toMatchObject({
      env: 'household',
      pattern: 'shape',
      planner: 'rules',
      seed: 1,
      end: 'completed',
    });
    expect(await runEpisode({ task: 'DownTown-B', maxSteps: 5 })).toMatchObject({
      env: 'rescue',
      task: 'downtown-b',
      pattern: 'orchestrator',
    });
  });

  it('routes each setting to its owner, over the pattern’s defaults for the environment', async () => {
    const pattern = definePattern({ name: 'p', environmentOptions: { stepsEach: 7, lacking: 1 }, turn: () => [] });
    expect((await runEpisode({ env: chores, pattern, maxSteps: 1 })).envOptions.stepsEach).toBe(7);
    const result = await runEpisode({
      env: chores,
      pattern,
      mistakeRate: 0.5,
      settings: { STEPSEACH: 3, maxsteps: 4 },
    });
    expect(result).toMatchObject({
      envOptions: { stepsEach: 3 },
      settings: { maxSteps: 4 },
      plannerSettings: { mistakeRate: 0.5 },
    });
  });

  it('gives a key that names its owner to that owner alone, before the bare key', async () => {
    const options = z.strictObject({ stepsEach: z.int().default(1), maxSteps: z.int().default(1) });
    const pattern = definePattern({ name: 'p', options, turn: () => [] });
    const settings = { 'Pattern.stepseach': 5, stepsEach: 3, maxSteps: 4, 'loop.maxSteps': 2 };
    expect(await runEpisode({ env: chores, pattern, settings })).toMatchObject({
      patternOptions: { stepsEach: 5, maxSteps: 4 },
      envOptions: { stepsEach: 3 },
      settings: { maxSteps: 2 },
    });
  });

  it('lets no later setting take over a plug-in’s own option', async () => {
    const later = schemaKeys(settingsSchema).filter((key) => !SHARED_KEYS.has(key));
    const options = z.strictObject(Object.fromEntries(later.map((key) => [key, z.string().default('')])));
    const settings = Object.fromEntries(later.map((key) => [key, 'mine']));
    const result = await runEpisode({ pattern: definePattern({ name: 'p', options, turn: () => [] }), settings });
    expect(later).toContain('knowledge');
    expect(result.patternOptions).toEqual(settings);
    expect(Object.values(result.settings)).not.toContain('mine');
  });

  it('gives a planner the options that it declares, and records them', async () => {
    const seen = new Set();
    const planner = definePlanner({
      name: 'idle',
      options: z.strictObject({ patience: z.int().default(1) }),
      plan: (_, { options }) => (seen.add(options.patience) ? { decision: {} } : {}),
    });
    await runEpisode({ planner, maxSteps: 1 });
    const { plannerSettings } = await runEpisode({ planner, maxSteps: 1, settings: { 'planner.patience': 7 } });
    expect([...seen]).toEqual([1, 7]);
    expect(plannerSettings).toEqual({ patience: 7 });
    await expect(runEpisode({ planner, settings: { patience: 'long' } })).rejects.toThrow('patience');
  });

  it('folds a metric of the user’s own', async () => {
    const jobs = defineMetric({
      name: 'jobs',
      start: () => 0,
      fold: (count, { type }) => count + Number(type === 'job'),
    });
    expect((await runEpisode({ env: chores, metrics: [jobs] })).metrics.jobs).toBe(3);
  });

  it.each([
    [{ pattern: 'shap' }, 'did you mean "shape"'],
    [{ task: 'merom/hx' }, 'did you mean "merom/h'],
    [{ task: 'gone.bddl' }, 'gone.bddl: no such file'],
    [{ settings: { notifyBudgt: 1 } }, 'did you mean "notifyBudget"'],
    [{ model: 'm' }, 'an option of the planner "llm"'],
    [{ settings: { 'pattern.maxSteps': 1 } }, 'did you mean "loop.maxSteps"'],
    [{ maxSteps: 0 }, 'maxSteps: expected at least 1'],
  ])('refuses %j', async (options, message) => {
    await expect(runEpisode(options)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(message),
    });
  });
});

describe('plug-in files', () => {
  it.each([
    ['a syntax error', 'const a = 1;\nconst = ;', /mine\.ts:2: failed to load/],
    ['a throw at load', 'type A = 1;\n\nthrow new Error("no");', /mine\.ts:3: failed to load: no/],
    ['a missing import', '\nimport { a } from "./gone.ts";\na();', /mine\.ts:2: failed to load: Cannot find module/],
    ['the wrong export', '\nexport default 5;', /mine\.ts:2: exports no pattern, only default \(number\)/],
    [
      'no turn',
      'import { definePattern } from "teamgraph";\nexport default definePattern({ name: "x" });',
      /mine\.ts:2: .*"turn"/,
    ],
  ])('names the file and line of %s', async (_, source, message) => {
    const { folder } = scratch({ 'mine.ts': source });
    await expect(runEpisode({ env: chores, pattern: './mine.ts', folder })).rejects.toThrow(message);
  });

  it('names the line that threw in a turn, and loads the file again once it is mended', async () => {
    const { folder, write } = scratch({ 'mine.ts': patternSource('throw new Error("oops");') });
    const options = { env: 'chores.ts', pattern: 'mine.ts', folder };
    expect(await runEpisode(options)).toMatchObject({ end: 'error', place: './mine.ts:5' });
    write('mine.ts', patternSource());
    expect((await runEpisode(options)).end).toBe('completed');
  });

  it('takes a change in an imported file for a change of the pattern', async () => {
    const { folder, write } = scratch({
      'mine.mjs': `import './lib/part.js';${patternSource()}`,
      'lib/part.ts': 'export {};',
    });
    const digest = async () => (await runEpisode({ env: chores, pattern: 'mine.mjs', folder })).digests.pattern;
    const before = await digest();
    write('lib/part.ts', 'export const a = 1;');
    expect(await digest()).not.toBe(before);
  });

  it.each([
    ['#name', () => `import '#part';`],
    ['an absolute path', (folder) => `import ${JSON.stringify(`${folder}/lib/part.ts`)};`],
    ['a template', () => `const part = () => import(\`../lib/$\{'part'}.ts\`);`],
    ['a sum of texts', () => `const name = 'part'; await import('../lib/' + name + '.ts');`],
  ])('follows an import by %s', async (_, importLine) => {
    const { folder, write } = scratch({
      'package.json': '{ "imports": { "#part": "./lib/part.ts" } }',
      'lib/part.ts': 'export {};',
    });
    write('src/mine.ts', `${importLine(folder)}${patternSource()}`);
    const digest = async () => (await runEpisode({ env: chores, pattern: 'src/mine.ts', folder })).digests.pattern;
    const before = await digest();
    write('lib/part.ts', 'export const a = 1;');
    expect(await digest()).not.toBe(before);
  });
});

describe('traces', () => {
  async function traced() {
    const place = scratch({
      'mine.ts': patternSource('agent.send(agent.others, "=hello", { interrupt: false });'),
      'five.txt': '5',
    });
    const options = {
      env: place.path('chores.ts'),
      task: 'five.txt',
      pattern: 'mine.ts',
      folder: place.folder,
      mistakeRate: 0.3,
    };
    const result = await runEpisode({ ...options, trace: place.path('out/t.jsonl') });
    return { ...place, options, result, file: place.path('out/t.jsonl') };
  }

  it('are the same bytes each time, with no absolute path, and replay', async () => {
    const { options, path, read, folder, file, result } = await traced();
    await runEpisode({ ...options, trace: path('out/again.jsonl') });
    expect(read('out/again.jsonl')).toBe(read('out/t.jsonl'));
    expect(read('out/t.jsonl')).not.toContain(folder);
    expect(await replayTrace(file)).toMatchObject({ matches: true, changes: [], result: { metrics: result.metrics } });
  });

  it('fail to replay once tampered with, or once the pattern has changed', async () => {
    const { file, read, write } = await traced();
    const edited = write('out/edited.jsonl', read('out/t.jsonl').replace('"completionRate":1', '"completionRate":0.5'));
    expect(await replayTrace(edited)).toMatchObject({
      matches: false,
      difference: { recorded: { completionRate: 0.5 } },
    });
    write('mine.ts', patternSource());
    expect(await replayTrace(file)).toMatchObject({
      matches: false,
      changes: [expect.stringContaining('pattern file')],
    });
  });

  it('read and replay as far as they go, wherever they are cut off', async () => {
    const { lines, write } = await traced();
    const whole = lines('out/t.jsonl');
    for (let kept = 1; kept < whole.length; kept++) {
      const cut = write('out/cut.jsonl', `${whole.slice(0, kept).join('\n')}\n${whole[kept]?.slice(0, 9)}`);
      expect(readTrace(cut)).toMatchObject({ cutOff: true, events: { length: kept - 1 } });
      expect(await replayTrace(cut)).toMatchObject({ matches: false, cutOff: true, difference: undefined });
    }
  });

  it('survive a BOM, CRLF and blank lines, but not a damaged line', async () => {
    const { lines, write } = await traced();
    const whole = lines('out/t.jsonl');
    expect((await replayTrace(write('out/saved.jsonl', `\ufeff${whole.join('\r\n\r\n')}`))).matches).toBe(true);
    expect(() => readTrace(write('out/bad.jsonl', whole.with(3, '{"ty').join('\n')))).toThrow(
      'bad.jsonl:4: the trace is damaged',
    );
  });

  it('export tables that add up to the metrics', async () => {
    const { file, result } = await traced();
    const rowsOf = (name: string) => [...(traceExports(file)[name]?.() ?? [])].slice(1);
    const waits = rowsOf('stages.csv')
      .map((row) => row.split(','))
      .filter(([, stage]) => stage === 'W');
    expect(waits.reduce((sum, cells) => sum + Number(cells[4]), 0)).toBeCloseTo(result.metrics.waitingSeconds ?? -1, 6);
    expect(rowsOf('messages.csv')).toHaveLength(result.metrics.messages ?? -1);
    expect(rowsOf('messages.csv')[0]).toContain(",'=hello,");
    expect(rowsOf('decisions.csv')).toHaveLength(result.metrics.decisions);
  });
});
