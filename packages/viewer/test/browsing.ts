import { pathToFileURL } from 'node:url';
import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from './chromium.ts';

/** Gives a function that opens a file or a URL. Its test fails on an unexpected error, or a request to anywhere else. */
export function browsing(): (address: string, hash?: string, expected?: RegExp) => Promise<Page> {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());
  return async (address, hash = '', expected = /^$/) => {
    const url = address.startsWith('http') ? address : pathToFileURL(address).href;
    const page = await browser.newPage({
      viewport: { width: 1280, height: 800 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const problems: string[] = [];
    page.on('console', (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(String(error)));
    page.on('dialog', (dialog) => problems.push(`a dialog: ${dialog.message()}`));
    page.on('request', (request) => request.url().startsWith(url) || problems.push(`a request for ${request.url()}`));
    onTestFinished(async () => {
      problems.push(...(await page.getByRole('alert').allTextContents()));
      await page.close();
      expect(problems.filter((problem) => !expected.test(problem))).toEqual([]);
    });
    await page.goto(url + hash);
    await page.getByRole('heading', { level: 1 }).waitFor();
    return page;
  };
}

export const soon = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 30_000 });
export const textOf = (locator: Locator) => soon(async () => (await locator.innerText()).replace(/\s+/g, ' '));
export const pictureOf = (canvas: Locator): Promise<string> =>
  canvas.evaluate((element: HTMLCanvasElement) => element.toDataURL());
export const clipboardOf = (page: Page) => soon(() => page.evaluate(() => navigator.clipboard.readText()));
