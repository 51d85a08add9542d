import { runEpisode } from '@teamgraph/episodes';
import { readExperiment, runBench } from '@teamgraph/sweeps';
import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { publishedResults, replayPage, writeReport } from '../src/index.ts';
import { loadReportData } from '../src/report.ts';
import { differencesFrom } from '../src/results/figures.ts';
import { ownPoints, publishedPoints, studiesOf } from '../src/results/studies.ts';

describe('view', () => {
  test('says where the page is, notes a cut-off trace, and never overwrites a trace', async () => {
    const { path, read, write, run } = scratch();
    await runEpisode({ trace: path('a.jsonl') });
    const trace = read('a.jsonl');
    write('cut.jsonl', trace.slice(0, trace.length / 2));
    expect(await run('view', 'a.jsonl', 'cut.jsonl')).toEqual({
      status: 0,
      stdout: 'The replay page is a-vs-cut.html\n',
      stderr: expect.stringMatching(/^note: cut.jsonl is cut off/),
    });
    expect(read('a-vs-cut.html')).toContain("default-src 'none'");
    expect(await run('view', 'a.jsonl', '--out', './a.jsonl')).toMatchObject({ status: 2 });
    expect(read('a.jsonl')).toBe(trace);
  });

  test('a trace with a BOM and CRLF gives the same page', async () => {
    const { path, read, write } = scratch();
    await runEpisode({ trace: path('a.jsonl'), maxSteps: 50 });
    const saved = write('b.jsonl', `\ufeff${read('a.jsonl').replaceAll('\n', '\r\n\r\n')}`);
    expect((await replayPage(saved)).html === (await replayPage(path('a.jsonl'))).html).toBe(true);
  });

  const header = '{"type":"header","format":1,"pattern":"p"}\n';
  test.each([
    ['', 'the file is empty'],
    ['name,value\n1,2\n', 'bad.jsonl:1: not a trace'],
    [`${header}{"type":"stage","agent":"x","stage":"R","timeMs":0,"step":0}\n`, 'at event 1: there is no agent "x"'],
    [`${header}{"type":"decision","timeMs":0,"step":0}\n`, 'at event 1: this decision event lacks a field'],
    [`${header}{"type":"job","timeMs":5,"step":0}\n{"type":"job","timeMs":4,"step":0}\n`, 'at event 2: it is earlier'],
  ])('refuses %j', async (text, message) => {
    await expect(replayPage(scratch().write('bad.jsonl', text))).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(message),
    });
  });
});

describe('report', () => {
  const overrides = { tasks: ['merom/lh', 'merom/hh'], robots: [9, 15], seeds: 2 };

  test('writes the page, the tables and well-formed SVG, with the paper’s figures labelled', async () => {
    const { path, read, run } = scratch();
    await runBench({ experiment: 'shape-paper', overrides, out: path('out'), workers: 1 });
    const { status, stdout } = await run('report', 'out');
    expect([status, stdout.split('\n').at(-2)]).toEqual([0, 'The report is out/report.html']);
    expect(read('out/summary.csv')).toContain('waitingSeconds');
    const texts: string[] = [];
    const parser = new SaxesParser({ xmlns: true });
    parser.on('text', (text) => texts.push(text));
    parser.write(read('out/figures/waiting-seconds.svg')).close();
    expect(texts).toEqual(
      expect.arrayContaining([
        'This run: rule-based',
        'Published: LLM (gpt-5.6-terra)',
        'Waiting time (s)',
        'Robots',
        'chain',
      ]),
    );
    await expect(writeReport(path('out'), { task: 'merom/hhh' })).rejects.toThrow('did you mean "merom/hh"');

    const [study] = studiesOf(loadReportData(path('out')));
    const meanOf = (points, series: string) =>
      points.find((point) => point.series === series && point.robots === 15).mean;
    // The study prints 2128.6 and 2154.9, summed over robots.
    expect(meanOf(publishedPoints(study, 'waitingSeconds'), 'chain')).toBeCloseTo((2128.6 + 2154.9) / 2 / 3);
    const own = ownPoints(study, 'waitingSeconds');
    for (const [series, reference] of [
      ['chain', 'shape'],
      ['shape', 'chain'],
    ]) {
      expect(meanOf(differencesFrom(study, 'waitingSeconds', reference), series)).toBeCloseTo(
        meanOf(own, series) - meanOf(own, reference),
      );
    }
  });

  test('keeps markup in a name as text, and sets no published figure beside an experiment of one’s own', async () => {
    const { path, read, write } = scratch();
    const result = await runEpisode({ maxSteps: 20 });
    write('rows.jsonl', `${JSON.stringify({ ...result, pattern: '<script>&"', task: '</text>' })}\n`);
    await writeReport(path('rows.jsonl'));
    const svg = read('figures/steps.svg');
    const tags = new Set<string>();
    const parser = new SaxesParser();
    parser.on('opentag', ({ name }) => tags.add(name));
    parser.write(svg).close();
    expect(tags).not.toContain('script');
    expect(svg).toContain('&lt;script&gt;&amp;');
    expect(svg).not.toContain('Published');
  });

  test('every published table belongs to a grid of its preset', async () => {
    for (const { preset, grid } of await publishedResults()) {
      const names = readExperiment(preset).grids.map(({ name }) => name ?? null);
      expect(names).toContain(grid);
    }
  });
});
