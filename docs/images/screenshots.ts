// Makes the pictures in this folder: `npm run build && npx tsx docs/images/screenshots.ts`.
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { replayPage, runBench, runEpisode, writeReport } from 'teamgraph';
import { launchChromium } from '../../packages/viewer/test/chromium.ts';

const folder = mkdtempSync(join(tmpdir(), 'teamgraph-'));
const browser = await launchChromium();

async function shoot(
  name: string,
  file: string,
  colorScheme: 'light' | 'dark',
  act: (page: Page) => Promise<void>,
): Promise<void> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, colorScheme });
  await page.goto(pathToFileURL(file).href);
  await page.getByRole('heading', { level: 1 }).waitFor();
  await act(page);
  await page.mouse.move(0, 0);
  await page.waitForTimeout(500);
  await page.screenshot({ path: join(import.meta.dirname, name) });
}

async function pageOf(options: Parameters<typeof runEpisode>[0], pattern: string, other?: string): Promise<string> {
  const traceOf = async (name: string): Promise<string> => {
    const trace = join(folder, `${name}.jsonl`);
    await runEpisode({ ...options, pattern: name, trace });
    return trace;
  };
  const { html } = await replayPage(await traceOf(pattern), other && (await traceOf(other)));
  const file = join(folder, `${pattern}.html`);
  writeFileSync(file, html);
  return file;
}

try {
  await shoot('viewer.png', await pageOf({ task: 'merom/hh', robots: 15 }, 'chain', 'shape'), 'light', async (page) => {
    await page.getByRole('region', { name: 'Longest waits' }).first().getByRole('link').last().click();
  });
  await shoot(
    'rescue.png',
    await pageOf({ env: 'rescue', countTokens: true }, 'orchestrator'),
    'dark',
    async (page) => {
      await page.getByRole('slider').fill('6000000');
      await page.keyboard.press('ArrowDown');
      await page.getByRole('tab', { name: 'Both' }).click();
    },
  );
  const out = join(folder, 'shape-paper');
  await runBench({ experiment: 'shape-paper', out });
  await shoot('report.png', (await writeReport(out)).page, 'light', async () => {});
  const scaling = join(folder, 'scaling');
  await runBench({ experiment: 'scaling', out: scaling });
  await writeReport(scaling);
  copyFileSync(join(scaling, 'figures', 'mission-seconds.svg'), join(import.meta.dirname, 'scaling.svg'));
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
