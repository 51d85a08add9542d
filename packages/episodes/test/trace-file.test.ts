import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { definePlanner } from '@teamgraph/core';
import { rulePlanner } from '@teamgraph/planners';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readTrace, replayTrace, runEpisode } from '../src/index.ts';
import { Repeats } from '../src/trace/repeats.ts';
import { scratch } from './support/scratch.ts';

const throughJson = (value) => JSON.parse(JSON.stringify(value));

describe('text that repeats', () => {
  it('comes back as it was, whatever the events hold', () => {
    const line = fc.constantFrom('the same long line of a prompt, again\n', '"quoted" \\ {[,', '🤖🤖🤖🤖🤖🤖🤖🤖', 'x');
    const text = fc.array(line, { maxLength: 30, size: 'max' }).map((lines) => lines.join(''));
    const data = fc.oneof(fc.array(text), fc.jsonValue(), fc.record({ $pieces: fc.array(fc.jsonValue()) }));
    const event = fc.record({ type: fc.constantFrom('world', 'post'), agent: fc.constantFrom('a', 'b'), data });
    const property = fc.property(fc.array(event, { maxLength: 20 }), (events) => {
      const [writer, reader] = [new Repeats(), new Repeats()];
      const stored = events.map((one) => throughJson(writer.pack(one)));
      for (const one of stored) reader.unpack(one);
      expect(stored).toEqual(throughJson(events));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('is stored once, so that a trace grows with the mission and not with its history', async () => {
    const { path, size } = scratch();
    const events = [];
    const options = { task: 'downtown-endless', pattern: 'comuros' };
    await runEpisode({ ...options, maxSteps: 500, trace: path('short'), onEvent: (event) => events.push(event) });
    await runEpisode({ ...options, maxSteps: 1500, trace: path('long') });
    expect(readTrace(path('short')).events).toEqual(throughJson(events));
    expect(size('long')).toBeLessThan(3.5 * size('short'));
  });

  it('is refused with its line if what it repeats is gone', async () => {
    const { path, lines, write } = scratch();
    await runEpisode({ robots: 6, maxSteps: 5, trace: path('t.jsonl') });
    const [header, ...events] = lines('t.jsonl');
    const file = write('bad.jsonl', `${header}\n${events.find((line) => line.includes('$pieces'))}\n`);
    expect(() => readTrace(file)).toThrow(
      'bad.jsonl:2: the trace is damaged: it repeats text that no earlier line has',
    );
  });
});

describe('a .jsonl.gz trace', () => {
  it('is the plain trace in gzip, replays, and reads as far as it goes', async () => {
    const { path, read } = scratch();
    for (const name of ['t.jsonl', 't.jsonl.gz']) await runEpisode({ robots: 15, trace: path(name) });
    const packed = readFileSync(path('t.jsonl.gz'));
    expect(gunzipSync(packed).toString()).toBe(read('t.jsonl'));
    expect(await replayTrace(path('t.jsonl.gz'))).toMatchObject({ matches: true });

    const { events } = readTrace(path('t.jsonl'));
    writeFileSync(path('whole.jsonl.gz'), gzipSync(read('t.jsonl')));
    expect(readTrace(path('whole.jsonl.gz')).events).toEqual(events);
    writeFileSync(path('cut.jsonl.gz'), packed.subarray(0, packed.length * 0.7));
    const cut = readTrace(path('cut.jsonl.gz'));
    expect(cut.cutOff).toBe(true);
    expect(cut.events).toEqual(events.slice(0, Math.max(cut.events.length, 10)));
  });

  it('is refused by name if it is not gzip', () => {
    const file = scratch().write('t.jsonl.gz', '{"type":"header","format":2,"env":"household"}\n');
    expect(() => readTrace(file)).toThrow('t.jsonl.gz: its name ends in .gz, but it cannot be unpacked');
  });
});

describe('an older file', () => {
  const rules = rulePlanner();
  const failingAt = (requestIndex: number) =>
    definePlanner({
      name: 'paid',
      plan(request, context) {
        if (context.requestIndex === requestIndex) throw new Error('no credit');
        return rules.plan(request, context);
      },
    });

  it('is never overwritten unless it is a trace', async () => {
    const { write, read } = scratch();
    const trace = write('results.jsonl', '{"format":1}\n');
    await expect(runEpisode({ trace })).rejects.toThrow('which is not a trace');
    expect(read('results.jsonl')).toBe('{"format":1}\n');
  });

  it('that was paid for outlives episodes that fail, and gives way to one that ends well', async () => {
    const { folder, path, read } = scratch();
    const trace = path('t.jsonl');
    const traces = () => readdirSync(folder).filter((name) => name.endsWith('.jsonl'));
    await runEpisode({ planner: failingAt(-1), trace });
    const paid = read('t.jsonl');

    expect((await runEpisode({ planner: failingAt(0), trace })).stop?.message).toMatch(/t\.jsonl is unchanged$/);
    expect(traces()).toEqual(['t.jsonl']);
    expect((await runEpisode({ planner: failingAt(1), trace })).stop?.message).toContain('t.new.jsonl');
    expect(readTrace(path('t.new.jsonl')).events.at(-1)).toMatchObject({ end: 'error' });
    expect(read('t.jsonl')).toBe(paid);

    await runEpisode({ planner: failingAt(-1), trace, seed: 2 });
    expect(readTrace(trace).header.seed).toBe(2);
    expect(traces()).toEqual(['t.jsonl', 't.new.jsonl']);
  });
});
