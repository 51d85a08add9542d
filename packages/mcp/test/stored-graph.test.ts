import { appendFileSync, rmSync } from 'node:fs';
import { TaskGraph } from '@teamgraph/task-graph';
import { expect, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { StoredGraph } from '../src/index.ts';

function written() {
  const place = scratch();
  const file = place.path('graph.json');
  const stored = new StoredGraph(file);
  for (const goal of ['first', 'second']) stored.apply({ op: 'open', spec: { goal } }, 'ann');
  stored.close();
  return { ...place, file };
}

const goalsOf = (graph: TaskGraph) => graph.view().tasks.map(({ version }) => version.spec.goal);

test('a write that a crash left half done is passed over, and later ones count', () => {
  const { file, read } = written();
  appendFileSync(`${file}.journal`, '\n{"id":"cut","seen":3,"ca');
  const stored = new StoredGraph(file);
  stored.apply({ op: 'open', spec: { goal: 'third' } }, 'bo');
  stored.close();
  expect(goalsOf(TaskGraph.fromJSON(JSON.parse(read('graph.json'))))).toEqual(['first', 'second', 'third']);
});

test('a saved graph is served with a BOM and CRLF, and without its journal', () => {
  const { file, read, write } = written();
  write('graph.json', `\ufeff${JSON.stringify(JSON.parse(read('graph.json')), null, 2).replaceAll('\n', '\r\n')}`);
  rmSync(`${file}.journal`);
  const stored = new StoredGraph(file);
  expect(goalsOf(stored.current())).toEqual(['first', 'second']);
  stored.close();
});

test.each([
  [
    'a lost entry',
    ({ read, write }) => write('graph.json.journal', read('graph.json.journal').replace('"first"', '"')),
    'missing',
  ],
  [
    'a changed graph',
    ({ read, write }) => write('graph.json', read('graph.json').replace('first', 'x')),
    'another program',
  ],
  ['a deleted graph', ({ file }) => rmSync(file), 'is gone'],
  ['another kind of file', ({ write }) => write('graph.json', '{"name":"mine"}'), 'Not a saved task graph'],
])('%s is refused', (_, damage, message) => {
  const place = written();
  damage(place);
  expect(() => new StoredGraph(place.file)).toThrow(message);
});
