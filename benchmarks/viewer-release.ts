// Opening and scrubbing today's pages, beside the last release's for the same episodes.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { median } from 'simple-statistics';
import { launchChromium } from '../packages/viewer/test/chromium.ts';
import type { Row } from './measure.ts';
import { load, REPLAY_DRAWN, REPORT_DRAWN, scrub } from './pages.ts';
import { RELEASE, releasedBin, todaysBin } from './released.ts';

const RUNS = 3;
/** Runs of one page differ by about this factor. */
const NOISE = 1.05;
const EPISODE = ['--task', 'generated:nodes=240,P=10,C=0.667,seed=7', '--robots', '30', '--pattern', 'shape'];

interface Case extends Pick<Row, 'feature' | 'size'> {
  readonly file: string;
  readonly drawn: string;
  /** `first` is wall time up to the first screen. The others are CPU time of the page's main thread. */
  readonly part: 'first' | 'whole' | 'scrubbing';
}

const replay = { size: '30 robots, 240 jobs', file: 'trace.html', drawn: REPLAY_DRAWN };
const CASES: readonly Case[] = [
  { ...replay, feature: 'view: the first screen', part: 'first' },
  { ...replay, feature: 'view: 200 frames of scrubbing', part: 'scrubbing' },
  ...[3, 30].flatMap((seeds): Case[] => {
    const report = { size: `shape-paper, ${seeds} seeds`, file: `${seeds}/report.html` };
    return [
      { ...report, feature: 'report: the first screen', drawn: REPORT_DRAWN, part: 'first' },
      { ...report, feature: 'report: the whole page', drawn: '.numbers', part: 'whole' },
    ];
  }),
];

function writePages(bin: string): string {
  const cwd = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  const run = (...args: string[]): unknown => execFileSync(process.execPath, [bin, ...args], { cwd, stdio: 'pipe' });
  run('run', ...EPISODE, '--trace', 'trace.jsonl');
  run('view', 'trace.jsonl', '--out', 'trace.html');
  for (const seeds of ['3', '30']) {
    run('bench', 'shape-paper', '--seeds', seeds, '--out', seeds);
    run('report', seeds);
  }
  return cwd;
}

async function measure(browser: Browser, folder: string, { file, drawn, part }: Case): Promise<number> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const usedMs = async (): Promise<number> =>
    1000 *
    ((await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration')?.value ?? 0);
  // The page times itself, so that work which follows its first screen cannot delay the reading.
  await page.addInitScript(`new MutationObserver((_, observer) => {
    if (!document.querySelector(${JSON.stringify(drawn)})) return;
    observer.disconnect();
    requestAnimationFrame(() => { globalThis.drawnMs = performance.now(); });
  }).observe(document, { subtree: true, childList: true, attributes: true })`);
  await load(page, join(folder, file), drawn);
  const figures = { first: Number(await page.evaluate('drawnMs')), whole: await usedMs(), scrubbing: 0 };
  if (part === 'scrubbing') {
    await scrub(page);
    figures.scrubbing = (await usedMs()) - figures.whole;
  }
  await page.close();
  return figures[part];
}

export default async function benchmark(): Promise<Row[]> {
  const [then, now] = [writePages(releasedBin()), writePages(todaysBin)];
  const browser = await launchChromium();
  const rows: Row[] = [];
  try {
    for (const one of CASES) {
      const [before, after]: [number[], number[]] = [[], []];
      for (let run = 0; run < (one.part === 'scrubbing' ? 1 : RUNS); run++) {
        before.push(await measure(browser, then, one));
        after.push(await measure(browser, now, one));
      }
      const target = `no more than the ${median(before).toFixed(0)} ms of ${RELEASE}`;
      const met = median(after) <= median(before) * NOISE;
      rows.push({
        feature: one.feature,
        size: one.size,
        value: median(after),
        unit: one.part === 'first' ? 'ms' : 'ms of CPU',
        target,
        met,
      });
    }
    return rows;
  } finally {
    await browser.close();
    for (const folder of [then, now]) rmSync(folder, { recursive: true });
  }
}
