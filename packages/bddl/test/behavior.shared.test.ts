import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { evaluateGoal, formatCondition, parseBddl, parseCondition } from '../src/index.ts';

const folder = new URL('../../../../shared/data/bddl/', import.meta.url);
const read = (file) => readFileSync(new URL(file, folder), 'utf8');
const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.bddl'));
const problems = new Map(files.map((file) => [file.replace('.bddl', ''), parseBddl(read(file), { file })]));

test('reads all 914 BEHAVIOR activities, and writes each goal so that it reads back', () => {
  expect(problems.size).toBe(914);
  for (const { goal, objectsByType } of problems.values()) {
    const text = formatCondition(goal);
    expect(formatCondition(parseCondition(text, { objectsByType }))).toBe(text);
  }
});

test('agrees with all 4,570 reference verdicts', () => {
  const rows = read('verdicts.jsonl').trim().split('\n');
  expect(rows).toHaveLength(4570);
  for (const row of rows) {
    const { activity, facts, satisfied, conjuncts } = JSON.parse(row);
    expect(evaluateGoal(problems.get(activity), facts), activity).toEqual({ satisfied, conjuncts });
  }
});
