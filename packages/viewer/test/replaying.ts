import type { TraceEvent } from '@teamgraph/core';
import { type EpisodeOptions, runEpisode } from '@teamgraph/episodes';
import type { Page } from 'playwright-core';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { replayPage } from '../src/index.ts';

export const region = (page: Page, name: string | RegExp) => page.getByRole('region', { name });
export const nowMs = async (page: Page) => Number(await page.getByRole('slider').inputValue());
export const scrub = (page: Page, ms: number) => page.getByRole('slider').fill(String(Math.round(ms)));

export async function record(...episodes: EpisodeOptions[]) {
  const { path, write } = scratch();
  const runs = [];
  for (const [index, options] of episodes.entries()) {
    const events: TraceEvent[] = [];
    const trace = path(`${index}.jsonl`);
    const { metrics } = await runEpisode({ ...options, trace, onEvent: (event) => events.push(event) });
    runs.push({ trace, events, metrics });
  }
  return { runs, file: write('page.html', (await replayPage(runs[0].trace, runs[1]?.trace)).html) };
}
