import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { readExperiment } from '@teamgraph/sweeps';
import { SaxesParser } from 'saxes';
import { expect, test } from 'vitest';
import { styleOf } from '../src/figures/series-styles.ts';
import { publishedResults, writeReport } from '../src/index.ts';
import { light } from '../src/page/palette.ts';
import { loadReportData } from '../src/report/load.ts';
import { chartOf } from '../src/results/chart.ts';
import { completionOverTime } from '../src/results/completion-over-time.ts';
import { crossingsOf } from '../src/results/crossings.ts';
import { differencePoints, meanPoints } from '../src/results/points.ts';
import { publishedPoints } from '../src/results/published-points.ts';
import { pack, unpack } from '../src/results/report-data.ts';
import { studiesOf } from '../src/results/studies.ts';
import { cell, lossSweep, storedResults } from './stored-results.ts';

/** What an SVG shows, as one text. It throws unless the file is well-formed XML with no script. */
function wordsIn(svg: string): string {
  const texts: string[] = [];
  const parser = new SaxesParser({ xmlns: true });
  parser.on('text', (text) => texts.push(text));
  parser.on('opentag', ({ name }) => expect(name).not.toBe('script'));
  parser.write(svg).close();
  return texts.join(' ');
}

const studyOf = (rows: object[], manifest?: object) => studiesOf(loadReportData(storedResults(rows, manifest).out))[0];

test('a swept setting gives one figure for each measure, which says who overtakes whom', async () => {
  const { out, read, path } = storedResults(lossSweep());
  await writeReport(out);
  expect(readdirSync(path('out/figures')).filter((name) => !/^(paired|completion-against|\.)/.test(name))).toEqual([
    'completion-rate.svg',
    'mission-seconds.svg',
    'planner-calls.svg',
    'steps.svg',
  ]);
  expect(wordsIn(read('out/figures/steps.svg'))).toContain('chain overtakes lease between 0.2 and 0.5 in messageLoss');
  await expect(writeReport(out, { against: 'messageLos' })).rejects.toThrow('did you mean "messageLoss"');
  await expect(writeReport(out, { task: 'yarb' })).rejects.toThrow('did you mean "yard"');
});

test('a crossing that rests on noise or on runs cut short is not called overtaking', () => {
  const crossings = (rows: object[]) => {
    const study = studyOf(rows);
    return crossingsOf(
      study,
      meanPoints(study, chartOf(study, { against: 'messageLoss' }).panels[0], 'steps'),
      'steps',
    );
  };
  const changed = (change: (row) => object) =>
    lossSweep().map((row) => (row.pattern === 'chain' ? { ...row, ...change(row) } : row));
  expect(crossings(lossSweep())).toMatchObject([{ overtaker: 'chain', isSupported: true }]);
  expect(crossings(changed(({ seed }) => ({ metrics: { steps: seed % 2 ? 20 : 420 } })))).toMatchObject([
    { isSupported: false },
  ]);
  expect(crossings(changed(() => ({ end: 'time-limit' })))).toEqual([]);
});

test('a pattern’s own option is an axis, along which other patterns are level', () => {
  const rows = [
    ...[5, 30].flatMap((wait) => cell({ pattern: 'chain', patternAxes: { wait } }, { steps: wait })),
    ...cell({}, { steps: 8 }),
  ];
  const study = studyOf(rows);
  const points = meanPoints(study, chartOf(study, { against: 'wait' }).panels[0], 'steps');
  expect(points.map(({ series, x, mean }) => `${series} ${x} ${Math.round(mean)}`)).toEqual([
    'chain 5 5',
    'shape 5 8',
    'chain 30 30',
    'shape 30 8',
  ]);
});

test('completion over time keeps a finished episode’s rate, and ends where a limit stopped one', () => {
  const episode = (seed: number, end: string, missionSeconds: number, completionCurve: number[][]) => ({
    seed,
    end,
    metrics: { missionSeconds, completionCurve },
  });
  const samples = [
    episode(1, 'completed', 20, [
      [10, 0.5],
      [20, 1],
    ]),
    episode(2, 'time-limit', 60, [[30, 0.2]]),
    episode(3, 'completed', 90, [[90, 1]]),
  ];
  const points = completionOverTime({ name: 'a', samples }, '');
  const rateAt = (seconds: number) => points.find(({ x }) => x === seconds).mean * 3;
  expect([9, 10, 25, 60].map(rateAt)).toEqual([0, 0.5, 1, 1.2].map((sum) => expect.closeTo(sum)));
  expect(points.at(-1)).toMatchObject({ x: 60, isHollow: true });
});

test('every figure bears the changed settings and the caveats, with its title or without', async () => {
  const rows = [
    ...cell({}, { steps: 9, decisions: 10, invalidDecisions: 2 }),
    ...cell({ pattern: 'chain' }, { steps: 7 }),
    { seed: 5, end: 'error', metrics: {} },
  ];
  const { out } = storedResults(rows, { episodes: 20, overrides: { messageLoss: 0.5 } });
  for (const titles of [true, false]) {
    const { figures } = await writeReport(out, { titles });
    for (const words of figures.map((file) => wordsIn(readFileSync(file, 'utf8')))) {
      expect(words).toMatch(
        /changed: messageLoss=0\.5.*not finished: 9 of its 20.*1 failed episode.*shape 20% invalid/s,
      );
      expect(/is better|on the same seeds/.test(words)).toBe(titles);
    }
  }
});

test('the paper’s figures stand beside ours, under the model that they come from', async () => {
  const rows = ['merom/lh', 'merom/hh'].flatMap((task) =>
    [9, 15].flatMap((robots) =>
      ['chain', 'shape'].flatMap((pattern, index) =>
        cell({ task, robots, pattern }, { waitingSeconds: robots * (2 - index) }),
      ),
    ),
  );
  const { out, read } = storedResults(rows, { name: 'shape-paper' });
  await writeReport(out);
  expect(wordsIn(read('out/figures/waiting-seconds.svg'))).toMatch(
    /This run: rule-based.*Published: LLM \(gpt-5.6-terra\).*Waiting time \(s\) Robots.*divided by 3/s,
  );
  const study = studiesOf(loadReportData(out))[0];
  const chart = chartOf(study, { against: 'robots' });
  const meanOf = (points, series: string) => points.find((point) => point.series === series && point.x === 15).mean;
  // The study prints 2128.6 and 2154.9, summed over robots.
  expect(meanOf(publishedPoints(chart, 'waitingSeconds'), 'chain')).toBeCloseTo((2128.6 + 2154.9) / 2 / 3);
  expect(meanOf(differencePoints(study, chart.panels[0], 'waitingSeconds', 'shape'), 'chain')).toBeCloseTo(15);
  expect(meanOf(differencePoints(study, chart.panels[0], 'waitingSeconds', 'chain'), 'shape')).toBeCloseTo(-15);
  const rescue = chartOf(studyOf(cell({ pattern: 'orchestrator' }, {}), { name: 'rescue-paper' }));
  expect(
    publishedPoints(rescue, 'plannerCalls')
      .map(({ series }) => series)
      .join(),
  ).toMatch(/^orchestrator,(?!.*GPT)/);
});

test('markup and control characters in a name leave an SVG valid, and nothing published stands beside it', async () => {
  const { out, read } = storedResults(cell({ pattern: '<script>&"\u0007\ud800', task: '</text>\u0000' }, { steps: 1 }));
  await writeReport(out);
  const words = wordsIn(read('out/figures/steps.svg'));
  expect(words).toContain('<script>&"\ufffd\ufffd');
  expect(words).not.toContain('Published');
});

test('removes the figures that it wrote of earlier results, and no file of the user’s', async () => {
  const grids = ['a', 'b'].flatMap((grid) => cell({ grid }, { steps: 1 }));
  const { out, path, write, store } = storedResults(grids);
  const { figures } = await writeReport(out);
  await writeReport(out, { task: 'yard' });
  await writeReport(out);
  expect([...figures, path('out/figures/yard/1-a/steps.svg')].every((file) => existsSync(file))).toBe(true);
  write('out/figures/1-a/steps.svg', '<svg>edited</svg>');
  write('out/figures/mine.svg', '<svg/>');
  store(cell({}, { steps: 2 }));
  const now = (await writeReport(out)).figures.map((file) => basename(file));
  expect(readdirSync(path('out/figures'), { recursive: true }).sort()).toEqual(
    [...now, '.written.json', '1-a', '1-a/steps.svg', 'mine.svg'].sort(),
  );
});

test('a built-in keeps its style whatever stands beside it, and no two series look alike', () => {
  const names = ['shape', 'chain', 'lease', 'oracle', ...Array.from({ length: 20 }, (_, index) => `mine ${index}`)];
  const stylesIn = (series: string[]) => names.map((name) => styleOf(name, series, light));
  expect(stylesIn(names.toReversed())).toEqual(stylesIn(names));
  expect(styleOf('shape', ['shape'], light)).toEqual(stylesIn(names)[0]);
  expect(new Set(stylesIn(names).map(({ colour }) => colour)).size).toBe(names.length);
});

test('every published table belongs to a grid of its preset', async () => {
  for (const { preset, grid } of await publishedResults()) {
    expect(readExperiment(preset).grids.map(({ name }) => name ?? null)).toContain(grid);
  }
});

test('the page’s data says who planned, and holds none of the settings that name servers and files', () => {
  const source = { settings: { baseUrl: 'http://private.example' } };
  const { out } = storedResults(cell({ planner: 'surrogate', surrogate: 'sloppy', source }, { steps: 1 }));
  const stored = JSON.stringify(pack(loadReportData(out)));
  expect(stored).not.toContain('private.example');
  expect(chartOf(studiesOf(unpack(JSON.parse(stored)))[0]).subtitle).toBe('9 robots, yard, 4 seeds, surrogate sloppy');
});
