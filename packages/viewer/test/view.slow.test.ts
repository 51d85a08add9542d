import { runEpisode } from '@teamgraph/episodes';
import { describe, expect, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { replayPage, replayPageOfRow } from '../src/index.ts';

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

  test('--row shows a stored episode, and says if it no longer comes out as it did', async () => {
    const { path, read, write, run } = scratch();
    const result = await runEpisode({ maxSteps: 40 });
    write('rows.jsonl', [result, { ...result, end: 'completed' }].map((row) => `${JSON.stringify(row)}\n`).join(''));
    expect(await run('view', 'rows.jsonl', '--row', '1')).toEqual({
      status: 0,
      stdout: 'The replay page is replays/1.html\n',
      stderr: '',
    });
    expect(read('replays/1.html')).toContain("default-src 'none'");
    expect((await replayPageOfRow(path('rows.jsonl'), '2')).notes).toEqual([
      expect.stringContaining('came out differently'),
    ]);
    await expect(replayPageOfRow(path('rows.jsonl'), '3')).rejects.toThrow('has no row "3"');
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
