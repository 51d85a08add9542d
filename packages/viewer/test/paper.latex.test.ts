import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { cell, lossSweep, storedResults } from './stored-results.ts';

test('the tables and the PDF figures compile as they are written, and fit their pages', async () => {
  const patterns = ['50% of a_b & {c} #1 ~^\\ "é" α 字', ...Array.from({ length: 18 }, (_, index) => `p${index}`)];
  const values = {
    steps: 1234,
    waitingSeconds: 123,
    messages: 45,
    bytes: 123456,
    frozenSeconds: 321,
    inputTokens: 54321,
  };
  const crowd = patterns.flatMap((pattern) => cell({ pattern, grid: 'a crowd_1' }, values));
  const { out, read, write, run } = storedResults([...lossSweep().map((row) => ({ ...row, grid: 'loss' })), ...crowd]);
  const { status, stdout } = await run('report', 'out', '--pdf', '--no-titles');
  expect([status, stdout.split('\n').at(-2)]).toEqual([0, 'The report is out/report.html']);
  const body =
    '\\ref{tab:loss-yard-9-robots-messageloss-0-2} \\ref{fig:1-loss:steps} \\input{tables} \\clearpage \\input{figures/figures}';
  write(
    'out/paper.tex',
    `\\documentclass{article}\\usepackage{booktabs,graphicx}\\begin{document}${body}\\end{document}`,
  );
  for (const _ of ['labels', 'references'])
    execFileSync('pdflatex', ['-halt-on-error', '-interaction=batchmode', 'paper'], { cwd: out });
  const log = read('out/paper.log');
  expect(log).toContain('figures/1-loss/steps.pdf');
  expect(log).not.toMatch(/Warning|Overfull \\vbox/);
  expect(read('out/figures/1-loss/steps.pdf')).toContain('/FontFile2');
});
