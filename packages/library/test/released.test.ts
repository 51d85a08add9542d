import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import {
  computeMetrics,
  loadTables,
  readResults,
  readTrace,
  replayPage,
  replayTrace,
  TaskGraph,
  writeReport,
} from 'teamgraph';
import { describe, expect, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';

// What a release wrote, kept as it was. These files are never edited or written again.
const stored = (name: string) => new URL(`./released/format-1/${name}`, import.meta.url);
const jsonLines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function unpack(name: string) {
  const file = scratch().path(`${name}.jsonl`);
  writeFileSync(file, gunzipSync(readFileSync(stored(`${name}.jsonl.gz`))));
  return file;
}

describe('format 1', () => {
  test.each(['results', 'llm-results'])('the folder %s opens whole, and gives tables and a report', async (name) => {
    const folder = scratch().path(name);
    cpSync(stored(name), folder, { recursive: true });
    const rows = jsonLines(readFileSync(stored(`${name}/results.jsonl`), 'utf8'));

    expect([...readResults(folder)]).toEqual(rows);
    const counted = loadTables(folder).tables.flatMap((table) => table.rows.map((row) => row.episodes));
    expect(counted.reduce((sum, count) => sum + count)).toBe(rows.length);
    expect((await writeReport(folder)).figures).not.toEqual([]);
  });

  test.each(['shape', 'chain', 'rescue', 'llm'])('the %s trace opens whole', async (name) => {
    const file = unpack(name);
    const [header, ...events] = jsonLines(readFileSync(file, 'utf8'));

    const trace = readTrace(file);
    expect(trace).toEqual({ header, events, cutOff: false });
    expect(readTrace(fileURLToPath(stored(`${name}.jsonl.gz`)))).toEqual(trace);
    expect(computeMetrics(trace.events).plannerCalls).toBe(events.filter(({ type }) => type === 'decision').length);
    expect((await replayPage(file)).html).toContain('<html');
  });

  test.each(['shape', 'llm', 'rescue'])('the %s trace replays', async (name) => {
    expect(await replayTrace(unpack(name))).toMatchObject({ matches: true });
  });

  test('a task graph opens as it was saved, and takes further calls', () => {
    const graph = TaskGraph.fromJSON(JSON.parse(readFileSync(stored('task-graph.json'), 'utf8')));

    expect(graph.view()).toEqual(JSON.parse(readFileSync(stored('task-graph-view.json'), 'utf8')));
    expect(graph.close('k3').ok).toBe(true);
    expect(graph.isClosed('k1')).toBe(true);
  });
});
