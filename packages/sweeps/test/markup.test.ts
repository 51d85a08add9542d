import { buildTables } from '@teamgraph/statistics';
import { expect, it } from 'vitest';
import { samples } from '../../statistics/test/samples.ts';
import { csvLines, toLatex, toMarkdown } from '../src/index.ts';

it('keeps names as text in CSV, Markdown and LaTeX', () => {
  const cells = { formula: '=1+1', spaced: ' @x', number: -3, quoted: 'a,"b"\nc', unknown: null, flag: false };
  expect([...csvLines(() => [cells])][1]).toBe(`'=1+1,' @x,-3,"a,""b""\nc",,false\n`);
  const tables = buildTables(samples([1, 2], { pattern: 'a|b_<i>\\x{50%}' }));
  expect(toMarkdown(tables)).toContain('| a\\|b\\_\\<i\\>\\\\x{50%} | 2 | 1.5 \\[0, 7.85\\] |');
  expect(toLatex(tables)).toContain('a\\textbar{}b\\_\\textless{}i\\textgreater{}\\textbackslash{}x\\{50\\%\\} & 2 &');
});

it('gives each LaTeX table a label of its own, and leaves out what only helps to plan a sweep', () => {
  const rows = ['a b', 'a-b'].flatMap((task) => ['α', '字'].flatMap((pattern) => samples([1, 2], { task, pattern })));
  const latex = toLatex(buildTables(rows));
  expect(latex.match(/\\label\{.*\}/g)).toEqual(['\\label{tab:a-b-3-robots}', '\\label{tab:a-b-3-robots:2}']);
  expect(latex).toMatch(/^\$\\alpha\$ & .*\n\{\[\}U\+5B57\{\]\} & /m);
  expect(latex).not.toContain('seeds needed');
});
