import * as fs from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { replayTrace } from '../../episodes/src/index.ts';
import { patternSource, scratch } from '../../episodes/test/support/scratch.ts';
import { type BenchOptions, loadTables, readManifest, readResults, rerunRow, runBench } from '../src/index.ts';
import { withLock } from '../src/results/lock.ts';

vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  return { ...real, writeFileSync: vi.fn(real.writeFileSync) };
});

function sweep(text: string, files: Record<string, string> = {}) {
  const place = scratch({ 'mine.ts': patternSource(), 'e.yaml': `env: ./chores.ts\n${text}`, ...files });
  const out = place.path('out');
  const bench = (options: Partial<BenchOptions> = {}) =>
    runBench({ experiment: place.path('e.yaml'), out, workers: 1, onNotice() {}, ...options });
  return { ...place, out, bench, rows: () => [...readResults(out)] };
}

describe('a sweep', () => {
  it('writes the same file with any number of workers, and a row runs again to a trace', async () => {
    const { bench, read, path, out, rows } = sweep('patterns: [shape, ./mine.ts]\nrobots: [2, 3]\nseeds: 60');
    await bench();
    await bench({ out: path('two'), workers: 2 });
    expect(read('two/results.jsonl')).toBe(read('out/results.jsonl'));
    const row = rows()[200];
    expect(await rerunRow(out, row?.id ?? '', { trace: path('t.jsonl') })).toMatchObject({
      matches: true,
      changes: [],
    });
    expect(await replayTrace(path('t.jsonl'))).toMatchObject({ matches: true, result: { metrics: row?.metrics } });
  });

  it('leaves another program’s manifest alone', async () => {
    const { bench, read } = sweep('seeds: 1', { 'out/manifest.json': '{ "name": "my app" }' });
    await expect(bench()).rejects.toThrow(/manifest\.json: bench did not write this file/);
    expect(read('out/manifest.json')).toBe('{ "name": "my app" }');
  });

  it('runs only what is new, and keeps old settings apart without losing them', async () => {
    const { bench, write, rows, read, lines } = sweep('patterns: [chain, ./mine.ts]\ntasks: ./t.txt\nseeds: 2', {
      't.txt': '2',
    });
    expect(await bench()).toMatchObject({ ran: 4, reused: 0 });
    const original = read('out/results.jsonl');
    expect(
      await bench({
        overrides: { seeds: 3, patterns: ['shape', 'chain', { pattern: './mine.ts', label: 'new name' }] },
      }),
    ).toMatchObject({ ran: 5, reused: 4, setAside: 0 });
    expect(rows().filter(({ pattern }) => pattern === 'new name')).toHaveLength(3);
    write('mine.ts', patternSource('await agent.pause(1);'));
    expect(await bench()).toMatchObject({ ran: 2, reused: 2, setAside: 7 });
    write('t.txt', '4');
    expect(await bench()).toMatchObject({ ran: 4, reused: 0, setAside: 4 });
    write('t.txt', '2');
    write('mine.ts', patternSource());
    expect(await bench({ overrides: { maxSteps: 3 }, onPreview: () => false })).toMatchObject({ ran: 0, reused: 0 });
    expect(await bench()).toMatchObject({ ran: 0, reused: 4 });
    expect(read('out/results.jsonl')).toBe(original);
    expect(lines('out/set-aside.jsonl').filter(Boolean)).toHaveLength(15);
  });

  it('counts only whole records, once each', async () => {
    const { bench, write, read, lines } = sweep('seeds: 5');
    await bench();
    const original = read('out/results.jsonl');
    const [a, b, c, d] = lines('out/results.jsonl');
    write('out/results.jsonl', `${c}\n${a}\n${b?.slice(0, 50)}\n${a}\n${d?.slice(0, -1)}`);
    expect(await bench()).toMatchObject({ ran: 3, reused: 2 });
    expect(read('out/results.jsonl')).toBe(original);
  });

  it('says that the disk is full, and resumes once it is not', async () => {
    const { bench, read, path } = sweep('seeds: 30');
    await bench({ out: path('whole') });
    const { writeFileSync } = await vi.importActual<typeof fs>('node:fs');
    let room = 20_000;
    vi.mocked(fs.writeFileSync).mockImplementation((file, text) => {
      writeFileSync(file, String(text).slice(0, room));
      const fits = String(text).length <= room;
      room = Math.max(0, room - String(text).length);
      if (!fits) throw Object.assign(new Error('no space'), { code: 'ENOSPC' });
    });
    await expect(bench()).rejects.toThrow(/results\.jsonl: the disk is full/);
    room = Infinity;
    expect((await bench()).reused).toBeGreaterThan(5);
    expect(read('out/results.jsonl')).toBe(read('whole/results.jsonl'));
  });

  it('refuses a second writer, and takes over from one that was killed', async () => {
    const { bench, rows, out, path } = sweep('seeds: 3');
    await withLock(out, undefined, () => expect(bench()).rejects.toThrow(/another bench is writing here/));
    fs.mkdirSync(path('out/bench.lock'));
    fs.utimesSync(path('out/bench.lock'), 1, 1);
    await bench();
    expect(rows()).toHaveLength(3);
    expect(fs.readdirSync(out).sort()).toEqual(['manifest.json', 'results.jsonl']);
  });

  it.each([
    ['a note', 'best run so far\n'],
    ['another program’s JSON', '{"loss":0.3}\n'],
    ['a last line of text', 'to do'],
    ['a result of run', '{"format":1,"env":"x","pattern":"p","seed":1,"end":"completed","metrics":{}}\n'],
  ])('leaves a folder untouched whose results hold %s', async (_, line) => {
    const { bench, write, read, out } = sweep('seeds: 2');
    await bench();
    const [text, manifest] = [read('out/results.jsonl') + line, read('out/manifest.json')];
    write('out/results.jsonl', text);
    await expect(bench({ overrides: { seeds: 3 } })).rejects.toThrow(/results\.jsonl:3: bench did not write this line/);
    expect([read('out/results.jsonl'), read('out/manifest.json')]).toEqual([text, manifest]);
    expect(fs.readdirSync(out)).toHaveLength(2);
  });

  it('keeps its rows as an editor may save them', async () => {
    const { bench, write, read, lines } = sweep('seeds: 3');
    await bench();
    const original = read('out/results.jsonl');
    write('out/results.jsonl', `\ufeff${lines('out/results.jsonl').join('\r\n')}`);
    expect(await bench()).toMatchObject({ ran: 0, reused: 3 });
    expect(read('out/results.jsonl')).toBe(original);
  });

  it('names the code of a file, a row and a trace before loading it', async () => {
    const { bench, out, path, write } = sweep('patterns: ./mine.ts\nseeds: 1');
    await bench();
    await rerunRow(out, 1, { trace: path('t.jsonl') });
    write('mine.ts', 'throw new Error("it ran");');
    const notices: string[] = [];
    const onNotice = (notice: string) => notices.push(notice);
    await expect(bench({ dryRun: true, onNotice })).rejects.toThrow('it ran');
    await expect(rerunRow(out, 1, { onNotice })).rejects.toThrow('it ran');
    await expect(replayTrace(path('t.jsonl'), { onNotice })).rejects.toThrow('it ran');
    expect(notices).toEqual(Array(3).fill(expect.stringMatching(/^loading code .*: \.\/chores\.ts, \.\/mine\.ts$/)));
  });

  it('counts seeds from the first one, adds a pattern to every grid, and records what was changed', async () => {
    const { bench, rows, out, path } = sweep(
      'patterns: chain\ngrids: [{ name: a }, { name: b, seeds: [4, 9, 7] }]\nseeds: 2',
    );
    await bench({ overrides: { firstSeed: 100, messageLoss: 0.5 }, addPatterns: [path('mine.ts')] });
    const seedsOf = (name: string) => rows().flatMap(({ pattern, seed }) => (pattern === name ? seed : []));
    expect([seedsOf('chain'), seedsOf('mine')]).toEqual(Array(2).fill([100, 101, 100, 101, 102]));
    expect(readManifest(out)?.overrides).toEqual({ messageLoss: 0.5 });
  });

  it.each([
    ['hangs', 'for (;;);', 'HUNG'],
    ['exits', 'process.exit(3);', 'CRASHED'],
    ['throws outside its turn', 'queueMicrotask(() => { throw new Error("late"); });', 'CRASHED'],
  ])('loses only the episode whose plug-in %s', async (_, fault, code) => {
    const unlucky = `if (agent.group.length === 3) { ${fault} }`;
    const { bench, rows, out } = sweep(
      'patterns: ./mine.ts\nrobots: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]\nseeds: 1',
      { 'mine.ts': patternSource(unlucky) },
    );
    await bench({ hangSeconds: 2 });
    expect(rows().filter(({ end }) => end !== 'completed')).toMatchObject([
      { robots: 3, end: 'error', stop: { code, plugin: './chores.ts or ./mine.ts' }, metrics: { steps: null } },
    ]);
    expect(loadTables(out)).toMatchObject({ rows: 12, failed: 1 });
  });

  it('stops if a file changes under it', async () => {
    const { bench, write, rows } = sweep('patterns: ./mine.ts');
    const onPreview = () => Boolean(write('mine.ts', patternSource('await agent.pause(1);')));
    await expect(bench({ onPreview })).rejects.toThrow(/changed after the sweep began.*pattern file/);
    expect(rows()).toEqual([]);
  });
});
