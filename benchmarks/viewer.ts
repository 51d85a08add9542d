// `view` and `report`: writing their pages, and opening and scrubbing them in headless Chromium with no GPU.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Browser } from 'playwright-core';
import { median, quantile } from 'simple-statistics';
import { runBench, runEpisode } from 'teamgraph';
import { launchChromium } from '../packages/viewer/test/chromium.ts';
import { count, elapsedMs, medianMs, medianOf, type Row } from './measure.ts';
import { load, REPLAY_DRAWN, REPORT_DRAWN, scrub } from './pages.ts';

const CLI = fileURLToPath(new URL('../packages/cli/bin/teamgraph.js', import.meta.url));
const LARGE_TRACE = 100_000;
const OPEN_TARGET_MS = 2000;
/** Thirty frames a second. */
const FRAME_TARGET_MS = 1000 / 30 + 1;
const FEW = { runs: 3, warmUps: 0 };

/** A real episode with a task graph, messages and scenes, stopped at about this many events. */
async function writeTrace(trace: string, events: number): Promise<void> {
  const stop = new AbortController();
  let seen = 0;
  const onEvent = (): void => {
    if (++seen === events) stop.abort();
  };
  const options = { env: 'rescue', task: 'downtown-endless', pattern: 'shape', robots: 15, maxSteps: 1e7 };
  await runEpisode({ ...options, trace, onEvent, signal: stop.signal }).catch((error: unknown) => {
    if (!stop.signal.aborted) throw error;
  });
  if (seen < events) throw new Error(`The episode ended after ${seen} events.`);
}

/** From navigation to the first frame with everything in it, in a new tab each time. */
function openingMs(browser: Browser, file: string, drawn: string): Promise<number> {
  return medianOf(async () => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const ms = await elapsedMs(() => load(page, file, drawn));
    await page.close();
    return ms;
  }, FEW);
}

async function scrubbingMs(browser: Browser, file: string): Promise<number[]> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await load(page, file, REPLAY_DRAWN);
  const frames = await scrub(page);
  await page.close();
  return frames;
}

async function viewRows(browser: Browser, folder: string, events: number): Promise<Row[]> {
  const [trace, out] = [join(folder, 'trace.jsonl'), join(folder, 'trace.html')];
  await writeTrace(trace, events);
  const size = count(events, 'events');
  const writeMs = await medianMs(
    () => execFileSync(process.execPath, [CLI, 'view', trace, '--out', out], { stdio: 'pipe' }),
    FEW,
  );
  const openMs = await openingMs(browser, out, REPLAY_DRAWN);
  const frames = await scrubbingMs(browser, out);
  const slowFrameMs = quantile(frames, 0.95);
  const goal = (target: string, met: boolean): Partial<Row> => (events === LARGE_TRACE ? { target, met } : {});
  return [
    { feature: 'view: writing the page', size, value: writeMs, unit: 'ms' },
    { feature: 'view: the trace’s size', size, value: statSync(trace).size / 2 ** 20, unit: 'MB' },
    { feature: 'view: the page’s size', size, value: statSync(out).size / 2 ** 20, unit: 'MB' },
    {
      feature: 'view: opening the page',
      size,
      value: openMs,
      unit: 'ms',
      ...goal('about 2 s', openMs <= OPEN_TARGET_MS),
    },
    { feature: 'view: a frame of scrubbing, median', size, value: median(frames), unit: 'ms' },
    {
      feature: 'view: a frame of scrubbing, 95th percentile',
      size,
      value: slowFrameMs,
      unit: 'ms',
      ...goal('30 frames a second', slowFrameMs <= FRAME_TARGET_MS),
    },
  ];
}

async function reportRows(browser: Browser, out: string, seeds: number): Promise<Row[]> {
  const { episodes } = await runBench({ experiment: 'shape-paper', out, overrides: { seeds } });
  const size = count(episodes, 'episodes');
  const writeMs = await medianMs(() => execFileSync(process.execPath, [CLI, 'report', out]), FEW);
  return [
    { feature: 'report: writing page, tables and figures', size, value: writeMs, unit: 'ms' },
    {
      feature: 'report: opening the page',
      size,
      value: await openingMs(browser, join(out, 'report.html'), REPORT_DRAWN),
      unit: 'ms',
    },
  ];
}

export default async function benchmark(): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  const browser = await launchChromium();
  const rows: Row[] = [];
  try {
    for (const events of [1000, 10_000, LARGE_TRACE]) rows.push(...(await viewRows(browser, folder, events)));
    for (const seeds of [3, 30, 300]) rows.push(...(await reportRows(browser, join(folder, 'results'), seeds)));
    return rows;
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true });
  }
}
