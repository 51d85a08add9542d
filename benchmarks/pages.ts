// Opening and scrubbing the pages, for the benchmarks that time them.
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';

const FRAMES = 200;

export async function load(page: Page, file: string, drawn: string): Promise<void> {
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector(drawn, { state: 'attached' });
  await page.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(done)))');
}

export const REPLAY_DRAWN = '.map canvas:not([width="0"])';
export const REPORT_DRAWN = 'figure svg';

/** The time from frame to frame while the slider jumps all over the episode, with an agent selected. */
export async function scrub(page: Page): Promise<number[]> {
  await page.keyboard.press('ArrowDown');
  return page.evaluate(`(async () => {
    const slider = document.querySelector('input[type=range]');
    const frames = [];
    let lastMs = await new Promise(requestAnimationFrame);
    for (let frame = 1; frame <= ${FRAMES}; frame++) {
      slider.value = Math.round(((frame * 0.618) % 1) * slider.max);
      slider.dispatchEvent(new Event('input'));
      const nowMs = await new Promise(requestAnimationFrame);
      frames.push(nowMs - lastMs);
      lastMs = nowMs;
    }
    return frames;
  })()`);
}
